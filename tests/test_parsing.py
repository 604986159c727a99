import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgharvest as kg
from kgharvest_extract.parsing import parse_reply

TWO = [("Ada", "born in", "London"), ("Ada", "born", "1815")]
LIST = '[["Ada", "born in", "London"], ["Ada", "born", 1815]]'
OBJECTS = (
    '{"subject": "Ada", "predicate": "born in", "object": "London"}, '
    '{"Head": "Ada", "tail": 1815, "relation": "born"}'
)


def parse(text, finish_reason="stop"):
    result = parse_reply(kg.Reply(text, finish_reason))
    return result.triples, [problem.kind for problem in result.problems]


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        f"Here's the list (people, places, dates):\n```json\n{LIST}\n```\nHope it's fine [1].",
        f'<think>Maybe [["a", "b", "c"]]?</think>\n{LIST}',
        f'In the form ["subject", "predicate", "object"]:\n{LIST}',
        json.dumps(json.loads(LIST), indent=2) + "\nDone.",
        "[('Ada', 'born in', 'London'), ('Ada', 'born', 1815),]",
        '1. ["Ada", "born in", "London"]\n2. ["Ada", "born", "1815"]',
        "1) (Ada, born in, London)\n2) (Ada, born, 1815)",
        "(Ada | born in | London)\r\n(Ada | born | 1815)</s>",
        "Triples: (Ada | born in | London), (Ada | born | 1815)",
        "- Ada | born in | London\n- Ada | born | 1815",
        "| Subject | Relation | Object |\n|---|---|---|\n"
        "| Ada | born in | London |\n| Ada | born | 1815 |",
        f"[{OBJECTS}]",
        OBJECTS.replace("}, ", "}\n").replace('"', "'"),
        f'{{"entities": ["Ada", "London", "1815"], "triples": {LIST}}}',
        '[["Ada", "born in", "London"] ["Ada", "born", 1815]]',
    ],
)
def test_shapes_that_models_send(text):
    assert parse(text) == (TWO, [])


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (LIST[:-1] + ', ["Ada", "lived in", "Fra', "cut_off"),
        (LIST[:-1] + ', ["Ada", "lived in", "France"', "cut_off"),
        (f'[{OBJECTS}, {{"subject": "a", "relation": "b", "object": "Fra', "cut_off"),
        (LIST[:-1] + ', ["Ada", "knew", ["x", "y", "z"]]]', "malformed"),
        ("So: " + LIST[:-1] + ', ["Ada", "knew", ["x", "y", "z"]]]', "malformed"),
        ('So: [["Ada", "knew", null], ' + LIST[1:], "malformed"),
        ('So: [["Ada", "", "x"], ' + LIST[1:], "malformed"),
        ('So: ["junk", ' + LIST[1:], "malformed"),
        (LIST + LIST * 30, "repeated"),
        (LIST + '\n\nText: Bo is a cat.\nOutput: [["Bo", "is", "cat"]]', "ran_on"),
    ],
)
def test_good_triples_stay_and_the_rest_is_named(text, kind):
    assert parse(text) == (TWO, [kind])


def test_replies_without_triples():
    assert parse("[]") == parse("None found:\n```\n[]\n```") == ([], [])
    assert parse("I cannot (sorry, really, no).") == ([], ["unreadable"])
    assert parse('<think>[["a", "b", "c"]]', "length") == ([], ["unreadable", "cut_off"])
    assert parse("a | b | c\nd | e | Fra", "length") == ([("a", "b", "c")], ["cut_off"])


names = st.text("ab \"'[](){},|:\\é北😀\n", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(names, names, names), min_size=1, max_size=3, unique=True), st.data())
def test_names_survive_prose_and_a_cut_invents_nothing(triples, data):
    text = "Sure:\n" + json.dumps(triples, ensure_ascii=False)
    assert parse(text) == (triples, [])
    kept, _ = parse(text[: data.draw(st.integers(0, len(text)))], "length")
    assert kept == triples[: len(kept)]


@given(st.text("a \"'[](){},|:\\\n", max_size=40))
def test_any_text_parses(text):
    assert all(all(triple) for triple in parse(text)[0])


def test_real_replies_lose_no_whole_triple_and_gain_none(data):
    for line in (data / "predictions/raw-replies.jsonl").read_text().splitlines():
        reply, expected = json.loads(line)["reply"], []
        for row in reply.replace("</s>", "").splitlines():
            inner = re.fullmatch(r"\((.*)\),?", row.strip())
            fields = inner[1].split(" | " if " | " in row else ", ") if inner else []
            if len(fields) == 3 and row.count("(") == row.count(")"):
                expected.append(tuple(re.sub('^"(.*)"$', r"\1", field.strip()) for field in fields))
        assert parse(reply)[0] == list(dict.fromkeys(expected)), reply
