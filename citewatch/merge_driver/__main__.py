import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from citewatch.merge_driver import CONFLICT, DECLINED
from citewatch.merge_driver.plain import PlainMerge, Versions
from citewatch.merge_driver.stamps import merge_page
from vault_adapter.errors import CitewatchError


def main(base: str, ours: str, theirs: str, marker_size: str, path: str) -> int:
    """Put the merged page in the file `ours`, and return the exit status."""
    versions = Versions(*(Path(name).read_bytes() for name in (base, ours, theirs)))
    try:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            merged = merge_page(versions, Path(path), PlainMerge(Path(folder), path, marker_size))
    except CitewatchError:
        return DECLINED
    Path(ours).write_bytes(merged.data)
    if merged.clean:
        return 0
    return CONFLICT


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
