name: citewatch
description: Check the claims in a Markdown vault against their sources, and annotate what they do not back.
branding: { icon: check-square, color: purple }

inputs:
  vault:
    description: The vault's folder in the repository.
    default: "."
  changed:
    description: >-
      A git revision, such as origin/main. Only the pages that differ from it, or whose sources do, are checked.
      If it is empty, every page is checked.
    default: ""
  judge:
    description: Who judges meaning. `none` leaves it out, and `local` downloads a model.
    default: none
  fail-on:
    description: The mildest severity that fails the step, which is error, warning or info.
    default: error
  sarif-file:
    description: >-
      A file to write SARIF to, for code scanning. It has every page's findings, whatever `changed` says.
      If it is empty, the findings become annotations.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install citewatch
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        JUDGE: ${{ inputs.judge }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/citewatch"
        bin=$RUNNER_TEMP/citewatch/$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
        needed=$RUNNER_TEMP/citewatch/requirements.txt
        "$bin/python" "$GITHUB_ACTION_PATH/integrations/github-action/requirements.py" "$JUDGE" >"$needed"
        install=("$bin/python" -I -m pip install --quiet --disable-pip-version-check)
        "${install[@]}" --constraint "$GITHUB_ACTION_PATH/constraints.txt" --requirement "$needed"
        "${install[@]}" --no-deps "$GITHUB_ACTION_PATH"
    - name: Audit the vault
      shell: bash
      env:
        VAULT: ${{ inputs.vault }}
        CHANGED: ${{ inputs.changed }}
        JUDGE: ${{ inputs.judge }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        bin=$RUNNER_TEMP/citewatch/$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
        audit=("$bin/citewatch" audit --no-write --vault "$VAULT" --judge "$JUDGE" --fail-on "$FAIL_ON")
        status=0
        if [ -n "$SARIF_FILE" ]; then
          # GitHub closes every alert that an upload leaves out, so this covers all pages.
          "${audit[@]}" --all --format sarif >"$SARIF_FILE" || status=$?
        fi
        if [ "$status" -gt 1 ]; then
          exit "$status"
        elif [ -n "$CHANGED" ]; then
          "${audit[@]}" --changed="$CHANGED" --format github
        elif [ -z "$SARIF_FILE" ]; then
          "${audit[@]}" --all --format github
        else
          exit "$status"
        fi
