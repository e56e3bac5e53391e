import pytest

from factfold.analysis.explain.explanation import explain
from tests.project import votes


@pytest.mark.slow
def test_a_shared_ballot_is_explained_to_operators_alone(project):
    project.configure(predicates={"export_format": {"from": "format", "shared": True, "values": "many"}})
    people = [votes(name, "csv") for name in ("ana", "ben", "cy")] + [votes("di", *["pdf"] * 5)]
    project.write("logs/a", [record for records in people for record in records])
    project.run()

    def explained(subject, **options):
        return explain(str(project.store), "default", subject, "export_format", None, **options)

    assert "pdf has votes of 1 subject(s), and needs 3." in explained("*")["reason"]
    assert len(explained("*")["episodes"]) == 8
    assert explained("*", names_other_tenants=False)["episodes"] == []
    assert "count in the ballot of `*`" in explained("ana")["reason"]
