import pytest

from kerasner import KerasnerError
from kerasner.config.building import PRESETS, build_config, read_toml, write_config
from kerasner.config.migration import resumed
from kerasner.config.settings import DetectorConfig, TaggerConfig
from support import ROOT

STORED = ROOT / "tests" / "format1"
BASE = str(STORED / "float.onnx")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("unit=3", "did you mean units"),
        ("dropout=1.5", "dropout = 1.5"),
        ("encoder=rnn", "'window', 'gru', 'convolution'"),
        ("encoder=custom", "encoder=layer"),
        ("transitions=some", "boolean.*or 'shared'"),
        ("units", "KEY=VALUE"),
    ],
)
def test_a_bad_setting_names_the_fix(assignment, message):
    with pytest.raises(KerasnerError, match=message):
        build_config(TaggerConfig, assignments=[assignment])


def test_settings_override_one_another_in_order(write):
    file = write('units = 9\nDropout = 0.1\ntrain = "a.txt"\n', "sub/c.toml")
    config = build_config(
        TaggerConfig, preset="chiu-conll2003", file=file, assignments=["units=7", "char-widths=2,3"]
    )
    assert (config.epochs, config.dropout, config.units, config.char_widths) == (80, 0.1, 7, [2, 3])
    assert config.train == [str(file.parent / "a.txt")]
    with pytest.raises(KerasnerError, match=r"bad\.toml, line 2"):
        build_config(TaggerConfig, file=write("units = 9\nlayers = 0\n", "bad.toml"))


@pytest.mark.parametrize("file", sorted(PRESETS.rglob("*.toml")), ids=lambda file: file.stem)
def test_presets_are_valid(file):
    config = build_config(TaggerConfig if file.parent == PRESETS else DetectorConfig, preset=file.stem)
    assert read_toml(file).items() <= config.model_dump().items()


def test_unset_settings_are_none_however_they_are_spelt_and_stay_unset_in_a_file(tmp_path):
    spelt = ["epochs=0", "batch_size=auto", "swap_names=auto", 'init=""', 'train=""']
    config = build_config(TaggerConfig, assignments=spelt, options={"dataset": "demo"})
    assert (config.epochs, config.batch_size, config.swap_names, config.init) == (None,) * 4
    write_config(tmp_path / "c.toml", config)
    assert build_config(TaggerConfig, file=tmp_path / "c.toml") == config
    assert TaggerConfig(swap_names=0).sized_for(10).swap_names == 0


def test_only_a_config_of_format_1_gets_that_format_s_values(write):
    old = build_config(TaggerConfig, file=STORED / "run" / "config.toml")
    assert (old.transitions, old.context, old.compress_vectors, old.narrow_to) == (True, False, False, 24)
    assert (old.format, old.dev_unit, old.train, old.dev) == (3, "sentence", [], None)
    assert build_config(TaggerConfig, file=write("units = 9")).dev_unit == "document"
    assert resumed(TaggerConfig(), dict(old)).dev_unit == "sentence"
    assert resumed(TaggerConfig(dev_unit="document"), dict(old)).dev_unit == "document"
    with pytest.raises(KerasnerError, match="upgrade kerasner"):
        build_config(TaggerConfig, file=write("format = 4"))


def test_a_config_of_format_2_keeps_its_network_and_its_unpruned_stack(write):
    old = build_config(TaggerConfig, file=write("format = 2"))
    added = {"prune_stacks", "raw_text", "name_variants", "names_as_lexicon"}
    added |= {"labelled_share", "last_pass", "keep_better"}
    assert old.model_dump(exclude=added) == build_config(TaggerConfig, preset="fast").model_dump(
        exclude=added
    )
    assert (old.layers, old.units, old.transitions, old.pruned_share) == (1, 142, False, 0.225)
    assert build_config(TaggerConfig, file=write("format = 2\nlayers = 2")).pruned_share == 0
    assert TaggerConfig(layers=2).pruned_share > 0


def test_validating_a_config_opens_no_model():
    assert TaggerConfig(init="no-such-model.onnx").init == "no-such-model.onnx"


def test_a_built_config_takes_its_shape_from_the_starting_model():
    config = build_config(TaggerConfig, options={"init": BASE, "dropout": 0.1})
    assert (config.encoder, config.layers, config.split_digits, config.fold_digits) == (
        "separate",
        2,
        True,
        True,
    )
    assert (config.vectors, config.learning_rate, config.dropout) == ([], 0.002, 0.1)
    assert TaggerConfig(**config.model_dump()) == config


@pytest.mark.parametrize(
    "setting", ["units=3", "split_digits=false", "fold_digits=false", "max_word_length=9", "vector_size=9"]
)
def test_what_the_starting_model_decides_is_refused_unless_format_1_ignored_it(setting, write):
    with pytest.raises(KerasnerError, match=f"{setting.partition('=')[0]} comes from the model"):
        build_config(TaggerConfig, assignments=[setting], options={"init": BASE})
    if setting != "units=3":
        stored = write(f"format = 1\ninit = '{BASE}'\n{setting}\n")
        assert build_config(TaggerConfig, file=stored) == build_config(
            TaggerConfig, file=write(f"format = 1\ninit = '{BASE}'", "plain.toml")
        )
