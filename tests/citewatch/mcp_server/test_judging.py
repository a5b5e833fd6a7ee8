"""The assistant as judge, through the real MCP client."""

import asyncio
import json
import os

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from citewatch.mcp_server import make_server
from tests.conftest import COMMAND, NO_MODEL, PUMP, codes
from tests.vault_audit.judges.claude.test_judge import judging
from vault_audit.citations.claims.assistant import AssistantVerdicts, key_of
from vault_audit.citations.claims.questions import Asked
from vault_audit.judges.protocols import Support, SupportQuestion

SEAL, DRY = "The seal lasts for 900 hours.", "It must not run dry."
PAGE = (
    "The seal is good for 900 hours of work. The housing is made of bronze.[^1]\n\n"
    "The pump moves 75 litres a minute.[^1]\n\n[^1]: raw/pump.md\n"
)
NAME = "helper (assistant)"


@pytest.fixture
def talk(pump):
    """Run a conversation with the server, by default in this process."""
    pump.page("p", PAGE)

    def run(conversation, judge="none", name="helper", server=None):
        async def connected():
            info = Implementation(name=name, version="1")
            async with Client(server or make_server(pump.root, judge), client_info=info) as client:

                async def call(tool, **arguments):
                    result = await client.call_tool(tool, arguments)
                    return result.content[0].text if result.is_error else result.structured_content

                call.client = client
                return await conversation(call)

        return asyncio.run(connected())

    return run


async def judge_first(call, verdict="supported", passage=SEAL, before=lambda: None):
    """Give the first open claim a verdict, and return why it was refused."""
    claim = (await call("claims_to_judge", slug="p"))["claims"][0]
    before()
    given = {"id": claim["id"], "verdict": verdict, "passage": passage}
    return (await call("submit_verdicts", verdicts=[given]))["results"][0]["reason"]


def first_claim(cli, vault, judge="none"):
    done = cli("evidence", "p", "--vault", vault.root, "--judge", judge, "--format", "json")
    return done.json["claims"][0]


def test_a_client_on_stdio_runs_the_whole_loop(talk, pump, cli, audit):
    audit(pump, "p")

    async def loop(call):
        prompt = await call.client.get_prompt("audit_this_page", {"slug": "p"})
        assert all(
            word in prompt.messages[0].content.text for word in ('"p"', "claims_to_judge", "submit_verdicts")
        )
        first = await call("claims_to_judge", slug="p", limit=1)
        second = await call("claims_to_judge", slug="p", limit=1, after=first["next"])
        (seal,), (housing,), (rate,) = first["claims"], second["claims"], second["flagged_by_code"]
        assert (seal["claim"], second["next"]) == ("The seal is good for 900 hours of work.", None)
        assert seal["evidence"] == [
            {"source": "raw/pump.md", "place": "L1-5", "text": " ".join(PUMP.split()[1:])}
        ]
        verdicts = [
            {"id": seal["id"], "verdict": "supported", "passage": SEAL},
            {"id": housing["id"], "verdict": "unsupported", "passage": DRY, "unsupported_words": ["bronze"]},
            {"id": rate["id"], "verdict": "supported", "passage": "The pump moves 40 litres a minute."},
        ]
        results = (await call("submit_verdicts", verdicts=verdicts))["results"]
        assert [one["accepted"] for one in results] == [True, True, False]
        assert "Code has flagged this claim" in results[2]["reason"]
        assert (await call("claims_to_judge"))["claims"] == []

    arguments = ["mcp", "--vault", str(pump.root), "--judge", "none"]
    talk(loop, server=StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ)))
    assert "2 claims judged by helper" in pump.report("p")
    page = audit(pump, "p")
    assert page["coverage"] == {
        "claims": 3,
        "supported": 1,
        "flagged": 2,
        "unchecked": 0,
        "uncited": 0,
        "reasons": {},
    }
    (finding,) = [one for one in page["findings"] if one["code"] == "claim-unsupported"]
    assert (NAME in finding["message"], finding["range"]["start"]["column"]) == (
        True,
        PAGE.index("bronze") + 1,
    )
    claim = first_claim(cli, pump)
    assert (claim["judge"], claim["evidence"]) == (
        NAME,
        {"source": "raw/pump.md", "place": "L5", "text": SEAL},
    )


@pytest.mark.parametrize(
    ("passage", "words"),
    [
        ("The seal is good for 900 hours.", "not in the cited part of raw/pump.md"),
        ("Another source says that the seal is good.", "not in the cited part"),
        ("The seal [is good] for 900 hours.", "not in the cited part"),
        ("The pump moves … for 900 hours.", "ellipsis"),
        ("the", "too short"),
        ("", "too short"),
    ],
)
def test_a_passage_that_is_not_the_sources_own_is_refused(passage, words, talk, pump, cli):
    pump.put("raw/other.md", "Another source says that the seal is good.\n")
    assert words in talk(lambda call: judge_first(call, passage=passage))
    assert first_claim(cli, pump)["verdict"] == "unchecked"


def test_a_pass_on_a_passage_that_denies_the_claim_is_refused(talk, pump):
    pump.page("p", "The seal never lasts for 900 hours.[^1]\n\n[^1]: raw/pump.md\n")
    assert "Code finds that this passage says otherwise" in talk(judge_first)


CHANGES = [
    ("wiki/pages/p.md", PAGE.replace("of work", "of abuse"), "The claim has changed"),
    ("raw/pump.md", PUMP + "That was wrong.\n", "source, citation or context has changed"),
]


@pytest.mark.parametrize(("path", "text", "words"), CHANGES)
def test_a_stale_claim_is_refused(path, text, words, talk, pump):
    assert words in talk(lambda call: judge_first(call, before=lambda: pump.put(path, text)))


@pytest.mark.parametrize(("path", "text"), [change[:2] for change in CHANGES])
def test_a_verdict_outlives_other_edits_and_lapses_with_its_claim_or_source(path, text, talk, pump, cli):
    assert talk(judge_first) is None
    pump.page("p", "\n\n" + PAGE.replace("[^1]", "[^manual]").replace("75", "40"))
    assert first_claim(cli, pump)["verdict"] == "supported"
    pump.put(path, text)
    assert first_claim(cli, pump)["verdict"] == "unchecked"


@pytest.mark.parametrize(
    ("claim", "shown"), [("The seal is good.", SEAL), ("Zebras migrate yearly.", "Filler 0 ")]
)
def test_of_a_long_source_come_the_best_passages_and_no_frontmatter(claim, shown, talk, pump):
    filler = "".join(f"Filler {n} stands here.\n\n" for n in range(300))
    pump.put("raw/pump.md", f"---\ntitle: The seal is good\n---\n{filler}{SEAL}\n")
    pump.page("p", f"{claim}[^1]\n\n[^1]: raw/pump.md\n")
    (given,) = talk(lambda call: call("claims_to_judge"))["claims"]
    (passage,) = given["evidence"]
    assert (given["whole"], shown in passage["text"], "title" in passage["text"]) == (False, True, False)


def test_an_id_cannot_name_what_is_not_a_page(talk, tmp_path):
    (tmp_path / "secret.md").write_text("Outside.")
    given = [
        {"id": f"{path}#a-b", "verdict": "partial", "passage": SEAL}
        for path in ("../secret.md", "raw/pump.md")
    ]
    results = talk(lambda call: call("submit_verdicts", verdicts=given))["results"]
    assert ["no such page" in one["reason"] for one in results] == [True, True]
    assert "not the `next`" in talk(lambda call: call("claims_to_judge", after="p"))


@pytest.mark.parametrize("name", ["code", "local", "[[claude]]\n<b>"])
def test_its_pass_verifies_nothing_whatever_the_client_calls_itself(name, talk, pump, cli):
    pump.page("p", "The seal is good for 900 hours of work.[^1]\n\n[^1]: raw/pump.md L5\n")

    async def judge_and_verify(call):
        assert await judge_first(call) is None
        assert (await call("audit_page", slug="p"))["result"] == "clean"
        return (await call("verify_pages", slugs=["p"], checks=["grounding"]))["pages"][0]

    verified = talk(judge_and_verify, name=name)
    assert (verified["passed"], codes(verified)) == (False, ["citation-unconfirmed"])
    assert first_claim(cli, pump)["judge"] in (
        "code (assistant)",
        "local (assistant)",
        "claude b (assistant)",
    )


def test_claude_is_not_paid_for_what_the_assistant_is_given_or_has_judged(talk, pump, cli, claude, configure):
    configure(NO_MODEL)
    assert (talk(judge_first, judge="claude"), claude.calls) == (None, [])
    claude.respond = judging()
    assert first_claim(cli, pump, "claude")["judge"] == NAME
    assert "bronze" in claude.calls[0].prompt
    assert not any('"claim": "The seal' in call.prompt for call in claude.calls)


@pytest.mark.parametrize(
    ("verdict", "judge", "stands"),
    [
        ("partial", "local", False),
        ("unchecked", "claude-sonnet-5-6", False),
        ("unsupported", "local", True),
        ("supported", "code", True),
        ("partial", "claude-sonnet-5-6", True),
    ],
)
def test_a_verdict_replaces_only_a_guess_or_no_answer(verdict, judge, stands):
    class Judge:
        def support(self, questions):
            return [Support(verdict, "", judge)]

    question = SupportQuestion("A claim.", "", "", "raw/pump.md", PUMP)
    verdicts = AssistantVerdicts({key_of(question): Support("supported", "", NAME)})
    assert verdicts.answers([Asked(question, 0)], Judge())[0].judge == (judge if stands else NAME)


def test_find_evidence_gives_citations_that_pass_when_pasted(talk, pump, audit):
    pump.put(
        "raw/Field notes (May).md",
        '---\ntitle: The valve opens\n---\n# Valves\n\nThe "red" valve opens at 3 bar.\n',
    )
    pump.put("raw/picture.png", b"\x89PNG\r\n\x1a\n\0\0")
    claim = "The red valve opens at 3 bar."
    (found,) = talk(lambda call: call("find_evidence", claim=claim))["results"]
    assert (found["source"], found["place"]) == ("raw/Field notes (May).md", "L6")
    pump.page("q", f"{claim}[^1]\n\n[^1]: {found['citation']}\n")
    assert (audit(pump, "q")["result"], codes(audit(pump, "q"))) == ("clean", [])

    (wrong,) = talk(lambda call: call("find_evidence", claim="The red valve opens at 55 bar."))["results"]
    assert (wrong["citation"], "3 bar" in wrong["text"], "55" in json.dumps(wrong["problem"])) == (
        None,
        True,
        True,
    )
    assert talk(lambda call: call("find_evidence", claim="Zebras migrate."))["results"] == []
    assert "not a claim" in talk(lambda call: call("find_evidence", claim=" "))
