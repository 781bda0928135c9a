export const HELP = `Usage: vitest-cua [run | watch] [filters] [flags]
       vitest-cua <command> [--help]

Runs the project's Vitest. Without a flag it replays, and never calls Claude.

Flags:
  --record           Record the selected tests afresh (calls Claude, billed)
  --record=missing   Record only what has no cassette or a changed task (billed)
  --accept           Repeat the recorded actions and accept the new look
  --recheck          With --accept: ask again each check whose screen changed (billed)
  --heal             Replay up to a divergence, and let Claude go on (billed)
  --calibrate        Replay several times, and store the delays, date and patterns needed
  --drift            Ask today's model each recorded question (billed)
  --manual           With --record or --heal: do the tasks by hand in a browser (free)
  --model <id>       The model to ask
  --live             Watch the run in a browser
  --vnc              Show the private desktop over VNC, view only
  --pause-at <step>  Replay one test up to a step, and keep its desktop open

Commands:
  setup              Prepare this project
  doctor             Check that this machine can record and replay
  drive              Let a coding agent record or heal tests, with no API key
  mcp                Serve the drive commands to an MCP client
  report             Open the report of the last run
  review             List the distinct changes in the cassettes, or reject one
  log                Print the actions of each test's latest run
  show               Print a cassette's steps, open them, or export a frame
  cassettes          List the cassettes, and whether their tests still exist
  prune              Remove cassettes whose tests are gone
  restore            Restore a cassette that was replaced or removed

Everything else goes to Vitest. For its flags: vitest-cua run --help`
