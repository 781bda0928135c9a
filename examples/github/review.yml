# Copy to .github/workflows/. Lists the distinct cassette changes of a pull request. It runs no test and no app.
name: Review cassettes

on:
  pull_request:
    paths: ['**/__cassettes__/**']

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          # The checkout is the pull request's merge commit, whose first parent is the base branch.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - name: List the changes
        run: |
          npx vitest-cua review --base HEAD^1 --markdown > "$RUNNER_TEMP/review.md"
          cat "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Comment on the pull request
        # The token of a pull request from a fork is read-only, so that gets only the job summary.
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/review.md"
