# Replays the committed cassettes in the image that recorded them. It needs no API key.
name: Desktop tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  PROJECT_DIRECTORY: .

jobs:
  replay:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          package-manager-cache: false
      - name: Replay
        run: node .devcontainer/vitest-cua/run.mjs run
        working-directory: ${{ env.PROJECT_DIRECTORY }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: ${{ env.PROJECT_DIRECTORY }}/.cua/report/index.html
          include-hidden-files: true
