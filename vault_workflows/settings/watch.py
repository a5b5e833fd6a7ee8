"""The [watch] and [sweep] settings."""

import re
from typing import Annotated

from vault_adapter.files.toml_config import Interval, Number, Section, doc

NIGHTLY = "0 3 * * *"


class WatchSettings(Section, frozen=True):
    debounce: Annotated[Number, doc("Quiet time after a save before the page is checked.")] = 0.1
    paid_after: Annotated[Number, doc("Quiet time before a page goes to a judge that costs money.")] = 30
    stamp_after: Annotated[
        Number, doc("Quiet time before an edited page is reviewed, stamped and logged.")
    ] = 300
    rescan: Annotated[
        Interval, doc("Time between scans for changes that no event announced. Lower it for a network drive.")
    ] = 600
    notify: Annotated[bool, doc("Whether the tray shows a desktop notification for a new error.")] = True


class SweepSettings(Section, frozen=True):
    schedule: Annotated[
        str | Interval,
        doc('When the daemon sweeps: a crontab line in local time, an interval in seconds, or "never".'),
    ] = NIGHTLY
    stamp: Annotated[bool, doc("Whether a sweep also reviews and stamps the pages of a wiki.")] = False
    batch: Annotated[
        bool, doc("Whether sweeps with Claude go through Message Batches, at half the price.")
    ] = False
    batch_poll: Annotated[
        Interval,
        doc("Time between the daemon's looks at a batch that has not ended."),
    ] = 300

    def __post_init__(self) -> None:
        if isinstance(self.schedule, str) and self.schedule not in (NIGHTLY, "never"):
            # Every command loads the settings, so APScheduler is imported only for a line of the user's.
            from vault_workflows.settings.cron import cron_trigger

            try:
                cron_trigger(self.schedule)
            except ValueError as error:
                reason = re.sub(r"\s+", " ", str(error)).rstrip(".")
                raise ValueError(
                    f'`sweep.schedule` is not a crontab line such as "{NIGHTLY}" ({reason}).'
                ) from error
