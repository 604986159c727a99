import json
import stat

import pytest

import kgharvest as kg
from kgharvest.files import atomic
from kgharvest.files.schemas import read_schema

TRIPLES = [[("Zoë", "height", "1.50"), ("Zoë", "born", "1990")], [], [("A, B", "is", "it's")]]
LISTS = ['[["Zoë", "height", 1.50], ["Zoë", "born", 1990]]', "[]", '[["A, B", "is", "it\'s"]]']
CORPORA = {
    "a.jsonl": "\ufeff" + "\r\n\r\n".join(f'{{"Triples": {line}}}' for line in LISTS),
    "b.json": "[\n" + ",\n".join(f'{{"triples": {line}}}' for line in LISTS) + "\n]",
    "b.jsonl": "\r".join(f'{{"triples": {line}, "evidence": ["mine"]}}' for line in LISTS),
    "c.json": f"[{', '.join(LISTS)}]",
    "d.txt": "[('Zoë', 'height', 1.50), ['Zoë', 'born', 1990]]\n\n" + LISTS[2] + "\n\n",
    "e.CSV": "My gold\n\nID;Subject;Predicate;Object\n"
    "1;Zoë;height;1.50\n;;;\n2;;;\n3;A, B;is;it's\n1; Zoë ;born;1990",
    "f.tsv": "doc_id\thead\trelation\ttail\n"
    "1\tZoë\theight\t1.50\n1\tZoë\tborn\t1990\n2\n3\tA, B\tis\tit's",
}


@pytest.mark.parametrize("name", CORPORA)
def test_every_corpus_shape_reads_the_same(write, name):
    assert [list(d.triples) for d in kg.read_corpus(write(name, CORPORA[name]))] == TRIPLES


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "[]\n[['a', 'b'", "a.txt:2: not a list"),
        ("a.txt", "[]\n[['a', 'b']]", "a.txt:2: expected"),
        ("a.txt", "[" * 9999, "a.txt:1"),
        ("a.jsonl", '{"triples": []}\n{"text": "x"}', "a.jsonl:2: the document has no 'triples'"),
        ("a.jsonl", '{"triples": [], "kgharvest": 2}', "upgrade kgharvest"),
        ("a.jsonl", '{"triples": [], "text": "\\ud83d"}', "half of a character"),
        ("a.csv", "a,b,c", "no header row"),
        ("a.csv", "subject,relation,object\na,b,c,d", "a.csv:2: more cells"),
        ("a.csv", 'subject,relation,object\na,b,"c\nd,e,f', "a.csv:2: a quotation mark"),
        ("a.csv", "subject,relation,object\na,b,c\na,,c", "a.csv:3: expected a name"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a/>', "declares entities"),
    ],
    ids=range(11),
)
def test_bad_corpora_name_the_place(write, name, content, message):
    with pytest.raises(kg.InputError, match=message):
        kg.read_corpus(write(name, content))


def test_webnlg_xml_reads_as_the_papers_copy(data):
    prepared = {d.text: set(d.triples) for d in kg.read_corpus(data / "webnlg/val.jsonl")}
    documents = [
        d for d in kg.read_corpus(data / "webnlg/dev-2triples-Airport.xml") if d.text in prepared
    ]
    assert len(documents) > 20
    assert [set(d.triples) for d in documents] == [prepared[d.text] for d in documents]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.txt", "# mine\nborn in: a town\n\n- dbo:spouse\r\n"),
        ("s.json", '{"born in": "a town", "dbo:spouse": null}'),
        ("s.json", '[{"name": "born in", "description": "a town"}, {"name": "dbo:spouse"}]'),
        ("s.csv", "```\nRelation;Description\nborn in;a town\ndbo:spouse;\n```"),
    ],
)
def test_schema_files(write, name, content):
    assert read_schema(write(name, content)) == {"born in": "a town", "dbo:spouse": ""}


def test_a_folder_of_texts_keeps_each_text_whole_under_its_own_id(write, tmp_path):
    write("a.MD", "One.\r\nTwo.")
    write("b.csv", 'Notes\nid;Text;year\n1;"Three;\nfour.";1999')
    write("sub/c.jsonl", '{"id": 1, "text": "Five."}\n{"text": "Six."}')
    write(".hidden.txt", "No.")
    found = {d.id.removeprefix(f"{tmp_path}/"): d.text for d in kg.read_texts(tmp_path)}
    assert found == {
        "a.MD": "One.\r\nTwo.",
        "b.csv#1": "Three;\nfour.",
        "sub/c.jsonl#1": "Five.",
        "sub/c.jsonl#2": "Six.",
    }


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write, tmp_path):
    path = write("kept.txt", "old")
    path.chmod(0o600)
    with pytest.raises(OSError, match="No space"), atomic(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert (path.read_text(), [*tmp_path.iterdir()]) == ("old", [path])
    kg.Graph().save(path, "jsonl")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_graph_operations():
    a, b, c = (
        kg.Fact("r", ("x", "y"), 0.2),
        kg.Fact("s", ("x", "y"), 0.9),
        kg.Fact("t", ("x", "y", "z"), 0.5),
    )
    graph = kg.Graph([a, b]).merge(kg.Graph([c, kg.Fact("r", ("x", "y"), 0.7)]))
    assert [(fact.relation, fact.confidence) for fact in graph] == [
        ("s", 0.9),
        ("r", 0.7),
        ("t", 0.5),
    ]
    assert list(graph.remove(a)) == [b, c]
    assert graph.filter(lambda fact: fact.confidence > 0.6) == graph[:2]
    assert repr(graph).splitlines()[:2] == ["Graph of 3 facts", "  0.900  s(x, y)"]
    network = graph.to_networkx()
    assert set(network["x"]["y"]) == {"r", "s"}
    assert list(network["t", "x", "y", "z"]) == ["x", "y", "z"]


def test_format_1_opens_whole(write, tmp_path):
    evidence = [{"document": "d", "start": 0, "end": 2, "sentence": "Hi", "grounded": True}]
    fact = {
        "relation": "r",
        "entities": ["a", "b"],
        "confidence": 0.5,
        "score": -1.5,
        "evidence": evidence,
        "source": {"top": 1},
        "mine": 1,
        "kgharvest": 1,
    }
    document = {
        "id": "d",
        "text": "Hi",
        "triples": [["a", "r", "b"]],
        "evidence": [evidence],
        "problems": [{"kind": "k", "detail": "x"}],
        "replies": ["raw"],
        "mine": 1,
        "kgharvest": 1,
    }
    for record in (fact, document):
        kg.convert(write("old.jsonl", json.dumps(record)), tmp_path / "new.jsonl")
        assert json.loads((tmp_path / "new.jsonl").read_text()) == record
