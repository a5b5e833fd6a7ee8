import pytest

from link_styles.rules import load_style


def rules(emit="`{{slug}}`", parse=r"\{\{([a-z-]+)\}\}  (a remark)"):
    return f"## Emit\n\nWrite {emit}.\n\n## Parse\n\n```\n{parse}\n```\n"


@pytest.mark.parametrize(("name", "link"), [(None, "[[a b]]"), ("markdown", "[[a b](pages/a%20b.md)]")])
def test_stock_styles(name, link):
    style, warnings = load_style(name, None)
    assert (style.emit("a b"), warnings) == (link, [])


def test_a_vaults_own_rules_are_written_and_read():
    style, warnings = load_style("braces", rules())
    assert (style.emit("kiln"), [link.slug for link in style.parse("see {{kiln}}")], warnings) == (
        "{{kiln}}",
        ["kiln"],
        [],
    )


def test_a_broken_pattern_is_named_by_its_line():
    style, (warning,) = load_style("braces", rules(parse="([a-z"))
    assert "line 8" in warning
    assert style.parse("see {{kiln}}") == []


def test_a_runaway_pattern_is_dropped_with_a_warning():
    style, warnings = load_style("braces", rules(parse=r"((?:a|aa)+)+b"))
    assert style.parse("a" * 5000) == []
    assert "takes too long" in " ".join([*warnings, *style.warnings])
