name: solidcoder review
description: Run Python code before and after a change, and annotate what behaves differently.
inputs:
  against:
    description: The revision to compare with. The checkout needs its history.
    default: ${{ github.event.pull_request.base.sha }}
  python:
    description: The Python that has the project's dependencies.
    default: python
  paths:
    description: Review only the changes in these files or folders, one a line.
    default: ""
  seconds:
    description: The most time for the review.
    default: "120"
  seed:
    description: Picks the random cases.
    default: "0"
outputs:
  folder:
    description: Holds the Markdown report and the pytest file.
    value: ${{ steps.review.outputs.folder }}
runs:
  using: composite
  steps:
    # A Python and an environment of its own leave the project's as they are.
    - id: own
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      env:
        OWN_PYTHON: ${{ steps.own.outputs.python-path }}
      run: | # -I, or the checkout could supply a module named venv or pip
        "$OWN_PYTHON" -I -m venv "$RUNNER_TEMP/solidcoder"
        "$RUNNER_TEMP/solidcoder/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - id: review
      shell: bash
      env: # and never in the script's text, where a branch's name could be run
        REVIEW_AGAINST: ${{ inputs.against }}
        REVIEW_PYTHON: ${{ inputs.python }}
        REVIEW_PATHS: ${{ inputs.paths }}
        REVIEW_SECONDS: ${{ inputs.seconds }}
        REVIEW_SEED: ${{ inputs.seed }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/review.XXXXXX")
        echo "folder=$folder" >> "$GITHUB_OUTPUT"
        mapfile -t paths < <(grep . <<< "$REVIEW_PATHS")
        status=0
        "$RUNNER_TEMP/solidcoder/bin/solidcoder" review --format=github --output="$folder" \
          --python="$(command -v -- "$REVIEW_PYTHON" || echo "$REVIEW_PYTHON")" \
          --seconds="$REVIEW_SECONDS" --seed="$REVIEW_SEED" ${REVIEW_AGAINST:+"--against=$REVIEW_AGAINST"} \
          -- "${paths[@]}" 2> >(sed 's/^/| /; s/##\[/# #[/g' >&2) || status=$?
        find "$folder" -name '*.md' -exec cat {} + >> "$GITHUB_STEP_SUMMARY"
        exit "$status"
