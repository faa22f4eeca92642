name: Playwitness
description: Playtest a pull request with its routes, a sweep and its checks, and show each failure as a clip.
branding: {icon: play, color: yellow}

inputs:
  build:
    description: The command that builds the game from a fresh checkout, such as "npm ci && npm run build". It is run for the base too.
  game:
    description: The built game, as a path from working-directory. Without it, playwitness.yaml names or launches the game, and there is no base build.
  working-directory:
    description: The folder of the game's project, from the repository's root.
    default: .
  fail-on:
    description: The least severity at which a sweep's finding fails the job (critical, high, medium or low).
    default: high
  base:
    description: The commit to compare with. By default it is what the pull request merges into, or the commit before a push.
  args:
    description: Further arguments of "playwitness ci", split at white space.
  artifact:
    description: The name under which the report's folder is uploaded. Each job of a matrix needs its own.
    default: playwitness-report

outputs:
  report:
    description: The folder that holds summary.md, report.html, junit.xml, ci.json and the clips.
    value: ${{ steps.prepare.outputs.report }}
  summary:
    description: A file that holds the summary with links to the upload, to post as a comment.
    value: ${{ steps.summary.outputs.summary }}

# Inputs reach the shell only through env, so that none can become a command.
runs:
  using: composite
  steps:
    - id: prepare
      name: Prepare
      shell: bash
      run: |
        work=$(mktemp -d "$RUNNER_TEMP/playwitness.XXXXXX")
        # hashFiles cannot see the action's own folder. Any repository can hash files.
        source=$(cd "$GITHUB_ACTION_PATH" && find . -name .git -prune -o -name node_modules -prune -o -type f -print | LC_ALL=C sort |
          git hash-object --stdin-paths | git hash-object --stdin)
        printf '%s\n' "work=$work" "report=$work/report" "source=$source" >>"$GITHUB_OUTPUT"

    - if: inputs.build != ''
      name: Build the game
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BUILD: ${{ inputs.build }}
      run: |
        if ! bash -eo pipefail -c "$BUILD"; then
          echo "# FAIL. Nothing was tested, because the game did not build." >>"$GITHUB_STEP_SUMMARY"
          exit 1
        fi

    - id: base
      name: Build the base
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BUILD: ${{ inputs.build }}
        GAME: ${{ inputs.game }}
        BASE: ${{ inputs.base }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        WORK: ${{ steps.prepare.outputs.work }}
      run: |
        # The gate works without a base, so nothing here fails the job.
        without() {
          echo "::notice title=Playwitness::There is no base build, so nothing says what is new: $1."
          exit 0
        }
        [[ -n $GAME && $GAME != /* && $GAME != *://* ]] || without "the input game names no path in the repository"
        base=${BASE:-$EVENT_BASE}
        if [[ -z $BASE && $GITHUB_EVENT_NAME == pull_request && $(git rev-parse HEAD) == "$GITHUB_SHA" ]]; then
          # A pull request is checked out merged into its branch, which may have moved on since the event.
          base=$(git cat-file commit HEAD | awk '$1 == "parent" && !seen++ { print $2 }')
        fi
        [[ $base =~ [^0] ]] || without "this event has no earlier commit"
        if ! commit=$(git rev-parse --quiet --verify --end-of-options "$base^{commit}"); then
          git fetch --quiet --no-tags --depth=1 --end-of-options origin "$base" || without "its commit could not be fetched"
          commit=FETCH_HEAD
        fi
        git worktree add --quiet --detach "$WORK/base" "$commit" || without "its commit could not be checked out"
        cd "$WORK/base/$(git rev-parse --show-prefix)" || without "it has no such working-directory"
        git submodule update --quiet --init --recursive --depth=1 || without "its submodules could not be fetched"
        bash -eo pipefail -c "$BUILD" || without "it does not build"
        [[ -f $GAME || -f $GAME/index.html ]] || without "the game is not there"
        echo "against=$PWD/$GAME" >>"$GITHUB_OUTPUT"

    # This comes after the builds, so that a game which is written in Go keeps its own Go.
    - id: cache
      name: Restore Playwitness
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/playwitness-bin
        key: playwitness-${{ runner.os }}-${{ runner.arch }}-${{ steps.prepare.outputs.source }}

    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version: 1.26.x
        cache: false

    - if: steps.cache.outputs.cache-hit != 'true'
      name: Install Playwitness
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/playwitness-bin/" ./cmd/playwitness

    # It is saved now, because a job that fails would not save it at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      name: Save Playwitness
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/playwitness-bin
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - id: playtest
      name: Playtest
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GAME: ${{ inputs.game }}
        FAIL_ON: ${{ inputs.fail-on }}
        ARGS: ${{ inputs.args }}
        AGAINST: ${{ steps.base.outputs.against }}
        REPORT: ${{ steps.prepare.outputs.report }}
      run: |
        args=(--out "$REPORT" --fail-on "${FAIL_ON:-high}" ${AGAINST:+--against "$AGAINST"})
        read -r -a more <<<"${ARGS//$'\n'/ }"
        # What a game prints must not pass for a command to the runner.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$token"
        status=0
        "$RUNNER_TEMP/playwitness-bin/playwitness" ci "${args[@]}" "${more[@]}" -- ${GAME:+"$GAME"} 2>&1 || status=$?
        echo "::$token::"
        exit "$status"

    - id: upload
      if: ${{ !cancelled() && steps.playtest.outcome != 'skipped' }}
      name: Upload the report
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.prepare.outputs.report }}

    - id: summary
      if: ${{ !cancelled() && steps.playtest.outcome != 'skipped' }}
      name: Write the summary
      shell: bash
      env:
        REPORT: ${{ steps.prepare.outputs.report }}
        SUMMARY: ${{ steps.prepare.outputs.work }}/summary.md
        URL: ${{ steps.upload.outputs.artifact-url }}
      run: |
        if [[ -n $URL ]]; then
          # GitHub serves no single file of an upload, so each link leads to the whole.
          sed -E 's/\[(clip|tape)\]\([a-z0-9.-]+\)/[\1][report]/g' "$REPORT/summary.md"
          printf '\n[Download that folder][report]\n\n[report]: %s\n' "$URL"
        else
          cat "$REPORT/summary.md"
        fi | tee "$SUMMARY" >>"$GITHUB_STEP_SUMMARY"
        echo "summary=$SUMMARY" >>"$GITHUB_OUTPUT"
