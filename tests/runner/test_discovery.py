import pytest

from verify.errors import InputError
from verify.runner import discovery

HEAD = "from verify.claims import Claim\n"


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ('a = Claim("a", uses=["nowhere"])', 'uses "nowhere"'),
        ('a = Claim("a", uses=["b"])\nb = Claim("b", uses=["a"])', "cycle"),
        ('a = Claim("a")\nb = Claim("a")', "declared in both"),
        ('a = Claim("../a")', "cannot be an id"),
        ("a = 1", "holds no claim"),
        ("a = (", "SyntaxError"),
        ("a = missing", r"NameError.*line 2"),
    ],
)
def test_a_faulty_claim_file_is_explained(tmp_path, source, complaint):
    path = tmp_path / "mine.py"
    path.write_text(HEAD + source)
    with pytest.raises(InputError, match=complaint):
        discovery.select(path)


def test_a_mistyped_id_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "main-theorem"'):
        discovery.select("main-theorm")


def test_the_docstring_is_the_statement(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(f'"""A title.\n\nThe body.\n"""\n{HEAD}a = Claim("a", uses=["separable"])')
    (claim,), _ = discovery.select(path)
    assert (claim.title, claim.statement) == ("A title", "The body.")


def test_every_claim_of_the_paper_has_a_source_a_check_and_a_control():
    claims, glossary = discovery.select(())
    assert (len(claims), len(glossary)) == (82, 14)
    assert sum(claim.path.parent.name < "8" for claim in claims) == 65
    for claim in claims:
        kinds = {check.kind for check in claim.checks}
        assert "control" in kinds, claim.id
        assert kinds - {"control"}, claim.id
        assert claim.source, claim.id
        assert claim.mark != "user", claim.id
