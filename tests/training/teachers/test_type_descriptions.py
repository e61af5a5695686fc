import pytest

from kerasner import KerasnerError
from kerasner.training.teachers.type_descriptions import read_types


@pytest.mark.parametrize(
    "content",
    [
        '[DISH]\ndescription = "A food."\nexamples = ["pho"]\n',
        '\ufeff[DISH]\r\nDescription = """A\r\n  food."""\r\n\r\nExamples = "pho"\r\n',
        '[types.DISH]\ndescription = "A food."\nexamples = ["pho"]\n',
        '[[types]]\nname = "DISH"\ndescription = "A food."\nexamples = ["pho"]\n',
    ],
)
def test_the_ways_to_write_a_type(write, content):
    assert read_types(write(content, "types.toml")) == [("DISH", "A food.", ["pho"])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "must describe"),
        ('A = "One."\nB = Two.\n', "line 2"),
        ('A = "One."\nB = ""\n', "line 2.*needs a sentence"),
        ('A = "One."\na = "Two."\n', "line 2.*twice"),
        ('A = "One."\n\n[B]\ndescription = "Two."\nexample = "b"\n', "line 3.*unknown field 'example'"),
        ('O = "Nothing."\n', "another name"),
    ],
)
def test_a_mistake_is_named_with_its_line(write, content, message):
    with pytest.raises(KerasnerError, match=message):
        read_types(write(content, "types.toml"))
