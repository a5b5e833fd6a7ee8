"""The assistant as judge, through the real MCP client."""

import asyncio
import json
import os

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from citewatch.mcp_server import make_server
from tests.conftest import COMMAND, NO_MODEL, PUMP, codes
from tests.scripted_judge import claims_in, judging
from vault_audit.citations.claims.assistant import AssistantVerdicts, key_of
from vault_audit.citations.claims.questions import Asked
from vault_audit.judges.protocols import Support, SupportQuestion

SEAL = "The seal lasts for 900 hours."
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
        assert (seal["cites"], f"A4 {SEAL}" in first["sources"]) == ("A", True)
        assert ("commentary" in first["rubric"], "rubric" in second) == (True, False)
        verdicts = [
            {"id": seal["id"], "verdict": "supported", "passages": ["A4"]},
            {"id": housing["id"], "verdict": "unsupported", "unsupported_words": ["bronze"]},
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
    "passage",
    [
        "The seal is good for 900 hours.",
        "Another source says so.",
        "The pump moves … for 900 hours.",
        "the",
        "",
    ],
)
def test_words_that_are_not_the_sources_own_name_no_passage(passage, talk, pump, cli):
    pump.put("raw/other.md", "Another source says so.\n")
    assert "no passage of this claim's source" in talk(lambda call: judge_first(call, passage=passage))
    assert first_claim(cli, pump)["verdict"] == "unchecked"


def test_words_that_were_shown_are_never_refused(talk, pump):
    pump.put(
        "raw/pump.md",
        "To fit the seal:\n\n1. See [the guide](https://example.org/a_b).\n2. Press **hard**.\n",
    )
    pump.page("p", "The seal is pressed in.^[raw/pump.md]")
    assert (
        talk(lambda call: judge_first(call, passage="To fit the seal: - See the guide. - Press hard."))
        is None
    )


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


@pytest.fixture
def long_source(pump, talk):
    filler = "".join(f"Shelf {n} of the store holds spare bolts.\n\n" for n in range(400))
    pump.put("raw/pump.md", f"{SEAL}\n\n{filler}The gasket withstands brine.\n\n{filler}")
    pump.page("p", "The seal suits salt water.^[raw/pump.md]")


def test_a_source_is_not_called_silent_before_a_second_search(talk, long_source, pump, cli):
    async def loop(call):
        given = await call("claims_to_judge", slug="p")
        assert ('shown="in part"' in given["sources"], "brine" in given["sources"]) == (True, False)
        verdict = {"id": given["claims"][0]["id"], "verdict": "unsupported", "search": "brine"}
        return [(await call("submit_verdicts", verdicts=[verdict]))["results"][0] for _ in range(2)]

    first, second = talk(loop)
    assert "A402 The gasket withstands brine." in first["reason"]
    assert (first["accepted"], second["accepted"], first_claim(cli, pump)["status"]) == (
        False,
        True,
        "flagged",
    )


def test_a_source_can_be_read_and_searched_and_what_was_read_can_be_cited(talk, long_source, pump, cli):
    async def loop(call):
        (claim,) = (await call("claims_to_judge", slug="p"))["claims"]
        start = await call("read_source", source="raw/pump.md")
        assert f"A{start['next']} " in (await call("read_source", source="A", start=start["next"]))["sources"]
        assert "A402 The gasket" in (await call("read_source", source="A", query="brine"))["sources"]
        for name in ("wiki/pages/p.md", "../secret.md", "B"):
            assert "not a source" in await call("read_source", source=name)
        await call(
            "submit_verdicts", verdicts=[{"id": claim["id"], "verdict": "supported", "passages": ["A402"]}]
        )

    talk(loop)
    assert first_claim(cli, pump)["evidence"]["text"] == "The gasket withstands brine."


def test_a_vaults_claims_come_riskiest_first_and_each_once(talk, pump):
    risky = "The seal lasts for ages thanks to its ceramic coating and graphite lining."
    pump.page("a", "The seal will last.^[raw/pump.md]")
    pump.page("z", f"It runs.^[raw/pump.md]\n\n{risky}^[raw/pump.md]")

    async def loop(call):
        claims, after = [], ""
        while after is not None:
            given = await call("claims_to_judge", limit=2, after=after)
            claims, after = claims + [one["claim"] for one in given["claims"]], given["next"]
            verdicts = [
                {"id": one["id"], "verdict": "supported", "passages": ["A4"]} for one in given["claims"]
            ]
            await call("submit_verdicts", verdicts=verdicts)
        return claims

    claims = talk(loop)
    assert (claims[0], len(claims), len(set(claims))) == (risky, 5, 5)


def test_an_assistants_correction_becomes_a_fix_and_its_commentary_no_finding(talk, pump, audit):
    async def loop(call):
        seal, housing = (await call("claims_to_judge", slug="p"))["claims"]
        flag = {"id": seal["id"], "verdict": "partial", "passages": ["A4"], "corrected": SEAL}
        await call("submit_verdicts", verdicts=[flag, {"id": housing["id"], "verdict": "commentary"}])

    talk(loop)
    page = audit(pump, "p")
    (finding,) = [one for one in page["findings"] if NAME in one["message"]]
    assert (SEAL in finding["fixes"][0]["title"], page["coverage"]["reasons"]) == (True, {"commentary": 1})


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
    assert [words for _, _, words in claims_in(claude.calls[0].prompt)] == ["The housing is made of bronze."]


@pytest.mark.parametrize(
    ("verdict", "judge", "stands"),
    [
        ("partial", "local", False),
        ("unchecked", "claude-sonnet-5-6", False),
        ("unsupported", "local", False),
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
