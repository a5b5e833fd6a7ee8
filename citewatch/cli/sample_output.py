"""Print what `audit --sample` found."""

import math

from citewatch.cli.output import print_findings, say
from vault_workflows.audit.sample import Sample
from vault_workflows.reports.escape import count, one_line

_MOST_FOLDERS = 5
_MOST_FINDINGS = 5


def print_sample(sample: Sample, *, is_triage: bool) -> None:
    if not sample.drawn:
        say("No claim has a source at hand, so there is nothing to draw from. Run `citewatch sources`.")
        return
    flagged = [one for one in sample.drawn if one.findings]
    for one in flagged[:_MOST_FINDINGS]:
        print_findings(one.path, one.findings[:1])
    if flagged[_MOST_FINDINGS:]:
        say(f"… and {len(flagged) - _MOST_FINDINGS} more, which --format json lists.")
    if flagged:
        say()

    outcomes, size = sample.outcomes, len(sample.drawn)
    counted = ", ".join(
        f"{outcomes[name]} {name}" for name in ("supported", "flagged", "commentary", "undecided")
    )
    say(f"Drew {size:,} of {count(sample.claims, 'claim')}, for code and `{sample.judge}`: {counted}.")
    say(_headline(sample), bold=True)
    if outcomes["undecided"]:
        say("The upper end counts every undecided claim as unbacked.")
    if is_triage:
        say("The local model is a triage, and misses errors. `citewatch doctor` lists better judges.")
    else:
        say("The interval covers the luck of the draw, and not the judge's own mistakes.")
    if sample.left_out:
        say(f"Not drawn from: {count(sample.left_out, 'claim')} with no citation, or with no source at hand.")
    if len({one.path.rpartition("/")[0] for one in sample.drawn}) > 1 and sample.folders:
        say("\nWorst folders:")
        for folder, drawn, flagged_there in sample.folders[:_MOST_FOLDERS]:
            say(f"  {one_line(folder)}/: {flagged_there} flagged of {drawn} drawn")
    if sample.rest and sample.rest.claims:
        say(f"\nTo judge the rest, with `citewatch audit --all`: {sample.rest.cost}")


def _headline(sample: Sample) -> str:
    outcomes, size = sample.outcomes, len(sample.drawn)
    low, high = sample.interval
    between = f"{math.floor(low * 100)}% to {math.ceil(high * 100)}%"
    if outcomes["undecided"] * 10 > size:
        return f"Unbacked: {between} of the claims, with 95% confidence."
    share = outcomes["flagged"] / size
    if size == sample.claims:
        return f"Unbacked: {share:.0%} of the claims. All of them were drawn."
    if not share:
        return f"Unbacked: none of those drawn, and so {between} of the claims, with 95% confidence."
    about = count(int(float(f"{share * sample.claims:.2g}")), "claim")
    return f"Unbacked: about {share:.0%}, or {about} ({between}, with 95% confidence)."
