import json

from generator.findings import Finding, Location, formats
from generator.rules.catalog import RULES
from tests.support.specs import edited, findings

TWICE = findings(edited("ops", "", "  optional : x\n"))
AWKWARD = [
    Finding(
        Location("a,b: c.yaml", 2, 4, 2, "\u4e2d\t\x1bxy"),
        "unknown-key",
        "warning",
        "100%\n::error::\x1b[2J",
    )
]


def test_text_has_the_source_a_caret_and_the_second_place():
    assert formats.as_text(TWICE) == (
        "ops.yaml:13:3: error[duplicate-key]: the key `optional` is given twice\n"
        "   13 |   optional : x\n"
        "      |   ^^^^^^^^\n"
        "ops.yaml:10:3: note: first given here\n"
        "   10 |   optional : mask\n"
        "      |   ^^^^^^^^\n\n"
    )


def test_a_specs_text_cannot_drive_the_terminal_or_shift_the_caret():
    assert formats.as_text(AWKWARD).splitlines()[:3] == [
        r"a,b: c.yaml:2:4: warning[unknown-key]: 100%\n::error::\x1b[2J",
        "    2 | \u4e2d \\x1bxy",
        "      |        ^^",
    ]


def test_json():
    assert json.loads(formats.as_json(TWICE)) == [
        {
            "path": "ops.yaml",
            "line": 13,
            "column": 3,
            "severity": "error",
            "code": "duplicate-key",
            "message": "the key `optional` is given twice"
            " (ops.yaml:10:3: first given here)",
        }
    ]


def test_a_github_annotation_stays_one_command():
    assert formats.as_github(AWKWARD) == (
        "::warning file=a%2Cb%3A c.yaml,line=2,col=4,endColumn=6,title=unknown-key"
        "::100%25%0A::error::\\x1b[2J\n"
    )


def test_sarif():
    (run,) = json.loads(formats.as_sarif(TWICE + AWKWARD))["runs"]
    first, second = (
        result["locations"][0]["physicalLocation"] for result in run["results"]
    )
    assert first["region"] == {"startLine": 13, "startColumn": 3, "endColumn": 11}
    assert second["artifactLocation"] == {"uri": "a%2Cb%3A%20c.yaml"}
    assert run["results"][0]["relatedLocations"][0]["message"]["text"]
    rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert rules == ["duplicate-key", "unknown-key"]


def test_a_sarif_rule_has_the_texts_that_github_requires():
    (rule,) = json.loads(formats.as_sarif(TWICE))["runs"][0]["tool"]["driver"]["rules"]
    assert RULES["duplicate-key"].reason in rule["fullDescription"]["text"]
    assert rule["help"] == {"text": RULES["duplicate-key"].fix}


def test_notes_are_counted_only_where_there_are_some():
    assert formats.tally(TWICE) == "1 error, 0 warnings"
    note = TWICE[0]._replace(severity="note")
    assert formats.tally([*AWKWARD, note]) == "0 errors, 1 warning, 1 note"


def test_braces_are_doubled_in_sarif():
    braced = TWICE[0]._replace(message="`{0}`", other_label="{}")
    (result,) = json.loads(formats.as_sarif([braced]))["runs"][0]["results"]
    assert result["message"] == {"text": "`{{0}}`"}
    assert result["relatedLocations"][0]["message"] == {"text": "{{}}"}
