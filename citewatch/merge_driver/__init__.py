"""The program that git runs to merge a page. `citewatch setup git` registers it by this package's name.

It has git merge the text by the owner's own rules and options, and settles only the review stamp.
"""

CONFLICT, DECLINED = 3, 4
"""Exit statuses that Python itself never gives. After `DECLINED`, `git merge-file` takes over."""
