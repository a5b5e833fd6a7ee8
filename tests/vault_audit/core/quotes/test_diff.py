from vault_audit.core.quotes.diff import nearest_passage


def test_words_that_a_line_breaks_are_whole_and_no_difference():
    text = "We say that pot-\nters fire their ware in a con-\nstant heat for a night and a morn-\ning or so."
    near = nearest_passage("potters fire their cups in a constant heat for a night and a morning", text)
    assert text[near.start : near.end] == text[12:-7]
    assert [(change.quoted, change.original) for change in near.changes] == [("cups", "ware")]
