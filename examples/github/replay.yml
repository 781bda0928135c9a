# Copy to .github/workflows/. Replays the committed cassettes: it needs no API key and never calls Claude.
name: Replay

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  replay:
    # The same image as in record.yml: another release draws apps differently.
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - name: Install the desktop
        # Add what your app needs.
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
      - name: Replay
        run: >-
          npx vitest run --shard=${{ matrix.shard }}/${{ strategy.job-total }} --passWithNoTests
          --reporter=default --reporter=blob --outputFile.blob=blobs/shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: blob-${{ matrix.shard }}
          path: blobs/
          retention-days: 1

  report:
    needs: replay
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v8
        with:
          pattern: blob-*
          path: blobs/
          merge-multiple: true
      - name: Merge the shards
        run: >-
          npx vitest run --merge-reports=blobs
          --reporter=default --reporter=github-actions --reporter=junit --outputFile.junit=junit.xml
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            .cua/report/index.html
            junit.xml
          include-hidden-files: true
      - name: Fail if a shard failed
        # A shard that died left no blob, so the merge alone could pass.
        if: ${{ needs.replay.result != 'success' }}
        run: exit 1
