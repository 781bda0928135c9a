import { describeCall, type Call } from '../../core/call.ts'
import type { DriftRow, Trace } from '../../core/trace.ts'
import type { ReportTest } from '../report-data.ts'
import { toPlainText } from './model/format.ts'
import { getFrameImage } from './model/screen-image.ts'
import { getRouteHash } from './route.ts'
import { SingleScreen } from './screen/figure.tsx'

function ReplyCalls({ id, calls }: { id: string; calls: Call[] }) {
  return (
    <>
      {calls.length === 0 && <div>ends its turn</div>}
      {calls.map((call) => (
        <div>{describeCall(call)}</div>
      ))}
      <code class="muted">{id}</code>
    </>
  )
}

function AgreementBadge({ row }: { row: DriftRow }) {
  return <span class={`badge ${row.agrees ? 'good' : 'danger'}`}>{row.agrees ? 'agrees' : 'differs'}</span>
}

/** The recorded and the live tool calls of `row`, annotated on the frame that both models received. */
export function DriftStep({ test, model, row }: { test: ReportTest; model: string; row: DriftRow }) {
  const recording = test.trace?.recording
  const recorded = recording?.completions.find(({ id }) => id === row.recorded)
  return (
    <div class="drift">
      {recording && row.frame !== undefined && (
        <SingleScreen
          side={{
            label: 'What both saw',
            screenImage: getFrameImage(recording, row.frame),
            calls: row.recordedCalls,
            liveCalls: row.liveCalls,
          }}
        />
      )}
      <div>
        <div class="answer">
          <h4>
            Recorded <span class="muted">{recorded?.model}</span>
          </h4>
          <ReplyCalls id={row.recorded} calls={row.recordedCalls} />
          {recorded?.words && <q class="prose">{toPlainText(recorded.words)}</q>}
        </div>
        <div class="answer other">
          <h4>
            Live <span class="muted">{model}</span> <AgreementBadge row={row} />
          </h4>
          <ReplyCalls id={row.live} calls={row.liveCalls} />
          {row.liveWords && <q class="prose">{toPlainText(row.liveWords)}</q>}
        </div>
      </div>
    </div>
  )
}

export function DriftTable({ test, drift }: { test: ReportTest; drift: NonNullable<Trace['drift']> }) {
  return (
    <section class="card" aria-label="Every request">
      <table>
        <thead>
          <tr>
            <th>Request</th>
            <th>Recorded</th>
            <th>Live: {drift.model}</th>
            <th>Result</th>
          </tr>
        </thead>
        <tbody>
          {drift.rows.map((row, index) => {
            const step = test.trace?.recording?.steps.find(({ completion }) => completion === row.recorded)
            return (
              <tr key={index}>
                <td>
                  {step ? (
                    <a href={getRouteHash(test.id, step.index)}>Request {index + 1}</a>
                  ) : (
                    `Request ${index + 1}`
                  )}
                </td>
                <td>
                  <ReplyCalls id={row.recorded} calls={row.recordedCalls} />
                </td>
                <td>
                  <ReplyCalls id={row.live} calls={row.liveCalls} />
                </td>
                <td>
                  <AgreementBadge row={row} />
                </td>
              </tr>
            )
          })}
        </tbody>
      </table>
    </section>
  )
}
