import json
import socket

import pytest

presidio = pytest.importorskip("presidio_analyzer", reason="the presidio extra is not installed")

from kerasner.integrations.presidio import (  # noqa: E402
    KerasnerNlpEngine,
    KerasnerRecognizer,
    offline_analyzer,
    presidio_names,
)

LETTER = "🚀 Maria Okafor flew to Germany.\r\n\r\nWrite to mo@example.com, or pay by 4111 1111 1111 1111.\r\n"
MESSAGES = [
    "Love from Tom and Priya",
    "Send 3 copies of The Diary of Anne Frank to SW1A 1AA, or ring 0161 496 0754.",
    "She paid $40 for the second Boeing 747 ticket to the Nelson Mandela Memorial Games.",
]


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    for owner, name in ((socket, "getaddrinfo"), (socket.socket, "connect")):
        monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail("the network was used"))


@pytest.fixture(scope="module")
def analyzer(english):
    return offline_analyzer(english)


def found(text, results):
    return {r.entity_type: text[r.start : r.end] for r in results}


def test_names_come_from_the_model_and_the_rest_from_patterns(analyzer, english):
    results = analyzer.analyze(LETTER, "en", ["PERSON", "LOCATION", "EMAIL_ADDRESS", "CREDIT_CARD"])
    assert found(LETTER, results) == {
        "PERSON": "Maria Okafor",
        "LOCATION": "Germany",
        "EMAIL_ADDRESS": "mo@example.com",
        "CREDIT_CARD": "4111 1111 1111 1111",
    }
    assert next(r.score for r in results if r.entity_type == "PERSON") == english.tag(LETTER)[0].score
    assert analyzer.analyze("", "en") == []


def test_a_word_near_a_match_raises_its_score(analyzer):
    texts = ["🚀 It is 212-555-0199.", "🚀 Her phone is 212-555-0199."]
    scores = [analyzer.analyze(text, "en", ["PHONE_NUMBER"])[0].score for text in texts]
    assert scores == pytest.approx([0.4, 0.75])


def test_the_engine_serves_a_plain_analyzer_and_batches(english, caplog):
    engine = KerasnerNlpEngine(english, names={"LOC": "PLACE"})
    batches = presidio.BatchAnalyzerEngine(presidio.AnalyzerEngine(nlp_engine=engine))
    results = batches.analyze_iterator(iter(["Maria Okafor flew to Germany.", "", 7]), "en")
    assert [[(r.entity_type, r.start) for r in own] for own in results] == [[("PLACE", 21)], [], []]
    assert "nlp engine should be" not in caplog.text
    ((_, artifacts, context),) = engine.process_batch([("To Germany!", 5)], "en", as_tuples=True)
    assert (context, artifacts.keywords) == (5, ["germany"])
    assert json.loads(artifacts.to_json())["tokens"] == ["To", "Germany", "!"]


def test_the_recogniser_joins_another_engine(english):
    other = offline_analyzer(english, names={"LOC": "LOCATION"})
    other.registry.add_recognizer(KerasnerRecognizer(english))
    (result,) = other.analyze(LETTER, "en", ["PERSON"], return_decision_process=True)
    assert (result.start, result.end, result.analysis_explanation.recognizer) == (2, 14, "KerasnerRecognizer")


def test_a_model_s_own_types_keep_their_names():
    assert presidio_names(["PER", "MONEY", "PATIENT"]) == {
        "PER": "PERSON",
        "MONEY": "MONEY",
        "PATIENT": "PATIENT",
    }


def covered(spans):
    return {at for span in spans for at in range(span.start, span.end)}


@pytest.mark.parametrize("text", MESSAGES)
def test_no_span_of_the_model_is_dropped_and_more_recall_never_exposes_one(english, text):
    by_default = covered(english.tag(text))
    for recall in (0, 0.5, 3, 8):
        tagger = english.with_recall(recall)
        hidden = covered(offline_analyzer(tagger).analyze(text, "en"))
        assert hidden or recall < 3
        assert hidden >= covered(tagger.tag(text)) | by_default
        recogniser = KerasnerRecognizer(tagger)
        assert covered(recogniser.analyze(text, recogniser.supported_entities)) >= covered(tagger.tag(text))


@pytest.mark.parametrize("language", ["de", "es", "nl"])
def test_patterns_that_do_not_depend_on_the_language_work_in_any(english, language):
    text = "Karte 4111 1111 1111 1111, Konto DE89 3704 0044 0532 0130 00, mo@example.com, +49 30 901820"
    results = offline_analyzer(english, language=language).analyze(text, language)
    assert {"CREDIT_CARD", "IBAN_CODE", "EMAIL_ADDRESS", "PHONE_NUMBER"} <= set(found(text, results))


def test_the_model_for_personal_data_is_offered_under_presidio_s_names():
    recogniser = KerasnerRecognizer("pii")
    assert found(LETTER, recogniser.analyze(LETTER, recogniser.supported_entities)) == {
        "PERSON": "Maria Okafor",
        "EMAIL_ADDRESS": "mo@example.com",
        "ID": "4111 1111 1111 1111",
    }
    assert found(LETTER, offline_analyzer("pii").analyze(LETTER, "en", ["PERSON"])) == {
        "PERSON": "Maria Okafor"
    }
