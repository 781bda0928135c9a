# Copy to .github/workflows/. Records on request, on the image that replays, and opens a pull request.
# It needs the secret ANTHROPIC_API_KEY, and "Allow GitHub Actions to create and approve pull requests" in the
# repository's settings.
name: Record

on:
  workflow_dispatch:
    inputs:
      mode:
        description: What to do (all but accept call Claude, and are billed)
        type: choice
        options: [missing, accept, heal, record]
      tests:
        description: Only the tests whose names match this pattern
        type: string

permissions:
  contents: read

jobs:
  record:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - name: Install the desktop
        # The same packages as in replay.yml.
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends \
            xvfb openbox bubblewrap dbus-daemon util-linux xkb-data libfaketime \
            adwaita-icon-theme librsvg2-common fonts-noto-color-emoji fonts-wqy-microhei
      - name: Allow user namespaces for bubblewrap
        # Ubuntu 24.04 restricts them through AppArmor.
        run: |
          echo 'abi <abi/4.0>, profile vitest-cua-bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' |
            sudo tee /etc/apparmor.d/vitest-cua-bwrap
          sudo apparmor_parser -r /etc/apparmor.d/vitest-cua-bwrap
      - run: npm ci
      - name: Record
        # Under CI, an accept or a heal that changes a cassette fails. Here a change is the aim, and is reviewed.
        run: env --unset=CI npx vitest run --testNamePattern="${TESTS:-.}"
        env:
          CUA_MODE: ${{ inputs.mode }}
          TESTS: ${{ inputs.tests }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: .cua/report/index.html
          include-hidden-files: true
      - name: Collect the cassettes
        # Only tests that passed have written one. Those were paid for, so they are kept if another test failed.
        if: ${{ !cancelled() }}
        run: |
          git add --all
          git diff --cached --binary -- ':(glob)**/__cassettes__/**' > "$RUNNER_TEMP/cassettes.patch"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: cassettes
          path: ${{ runner.temp }}/cassettes.patch

  # A job of its own, so that the machine that Claude drives never holds a token that can write.
  propose:
    needs: record
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: cassettes
          path: ${{ runner.temp }}
      - name: Open a pull request
        run: |
          if [ ! -s "$RUNNER_TEMP/cassettes.patch" ]; then
            echo 'No cassette changed.'
            exit 0
          fi
          branch="cassettes/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          git switch --create "$branch"
          git apply --index "$RUNNER_TEMP/cassettes.patch"
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --message "Update cassettes ($MODE)"
          git push origin "$branch"
          gh pr create --base "$GITHUB_REF_NAME" --head "$branch" --title "Update cassettes ($MODE)" --body \
            "Review the screens in the report of [this run]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID) before you merge."
        env:
          GH_TOKEN: ${{ github.token }}
          MODE: ${{ inputs.mode }}
