"""The daemon, and sources that are not in the vault: code around it, and the web."""

from tests.conftest import SCHEMA, Folder
from tests.running import until

PAGE = "<html><p>The deck carries 340 walkers a day.</p></html>"


def test_a_change_to_cited_code_outside_the_vault_is_seen(folder, watch):
    folder.put("src/gate.py", "def open_gate():\n    pass\n")
    wiki = Folder(folder.root / "docs")
    wiki.put("SCHEMA.md", SCHEMA)
    wiki.page("gate", "The gate is opened by `open_gate` (`src/gate.py:1-2`).\n")
    folder.commit_all()
    watch(wiki).ready()
    folder.put("src/gate.py", "import winch\n\n\ndef open_gate():\n    pass\n")
    until(lambda: "is now at lines 4-5" in wiki.report("gate"))


def test_only_what_a_saved_page_newly_cites_is_fetched_and_only_with_the_setting(wiki, web, watch, configure):
    def citing(*names):
        return "".join(
            f"The deck carries 430 walkers a day.[^{name}]\n\n[^{name}]: {web.serve(f'/{name}', PAGE)}\n\n"
            for name in names
        )

    wiki.page("p", citing("old"))
    daemon = watch(wiki).ready()
    wiki.page("p", citing("old", "unasked"))
    until(lambda: "unasked" in wiki.report("p"))
    daemon.stop()
    configure(f"{web.config}fetch_on_save = true")
    watch(wiki).ready()
    wiki.page("p", citing("old", "unasked", "new"))
    until(lambda: "figure-not-in-source" in wiki.report("p"))
    assert {path for path, _, _ in web.asked} == {"/robots.txt", "/new"}
