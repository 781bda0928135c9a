import sharp from 'sharp'
import { describeCall, type Call } from '../../src/core/call.ts'
import { findChanges } from '../../src/core/changes.ts'
import { createBlankFrame, type Frame } from '../../src/core/frame.ts'
import { getBounds, type Rect } from '../../src/core/geometry.ts'
import { computeHash } from '../../src/core/hash.ts'
import { decodeFrame, toWebp } from '../../src/core/image.ts'
import type { Recording, StoredFrame } from '../../src/core/timeline.ts'
import { NO_USAGE, sumSpend } from '../../src/core/usage.ts'
import type { ReportData, ReportTest } from '../../src/reporters/report-data.ts'

export const SIZE = { width: 1280, height: 800 }
export const MARKUP = `</script><!--<img src=x onerror="document.title='ran'"><b id=injected>$& \u2028`

/** Renders an invoice form from SVG, so that the viewer's tests need no desktop. */
export async function renderForm({
  customer = '',
  units = '',
  total = '0.00',
  banner = '',
  button = '#3563e9',
}): Promise<Frame> {
  const renderRow = (label: string, value: string, y: number) =>
    `<text x="380" y="${y + 22}">${label}</text><rect x="500.5" y="${y}.5" width="380" height="32" fill="#fff" stroke="#aaa"/><text x="510" y="${y + 22}">${value}</text>`
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="1280" height="800" font-family="DejaVu Sans" font-size="15">
    <rect width="1280" height="800" fill="#35506b"/><rect x="340" y="160" width="600" height="440" fill="#f6f5f4"/>
    <text x="380" y="215" font-size="22">New invoice</text>${renderRow('Customer', customer, 250)}${renderRow('Units', units, 300)}
    <text x="500" y="380">Total: ${total} EUR</text><text x="380" y="560" fill="#146c36">${banner}</text>
    <rect x="780" y="420" width="100" height="36" rx="4" fill="${button}"/><text x="812" y="443" fill="#fff">Save</text></svg>`
  return decodeFrame(await sharp(Buffer.from(svg)).png().toBuffer())
}

const createComputerCall = (input: Call['input']): Call => ({ tool: 'computer', input })

/** Builds recordings out of real WebP patches, as cassettes hold them. */
export class RecordingBuilder {
  readonly images: Record<string, string> = {}

  async storeImage(frame: Frame, rect: Rect = getBounds(frame)): Promise<string> {
    const bytes = await toWebp(frame, rect)
    this.images[computeHash(bytes)] = bytes.toString('base64')
    return computeHash(bytes)
  }

  /** Each `script` entry is a frame, its call and the reply text. An entry with no call is the final screen check. */
  async createRecording(task: string, script: [Frame, Call?, string?][]): Promise<Recording> {
    const frames: StoredFrame[] = []
    let last = createBlankFrame(SIZE)
    for (const [frame] of script) {
      const { areas } = findChanges(last, frame, 16)
      frames.push({
        patches: await Promise.all(
          areas.map(async (rect) => ({ ...rect, image: await this.storeImage(frame, rect) })),
        ),
      })
      last = frame
    }
    const id = (index: number) => `msg_01${computeHash(task, String(index))}`
    const completions = script.map(([, call, words = ''], index) => ({
      id: id(index),
      previous: index ? id(index - 1) : null,
      model: 'stand-in',
      request: { messages: [{ role: 'user', content: index ? 'a screenshot' : task }] },
      reply: {
        id: id(index),
        content: [
          { type: 'text', text: words },
          { type: 'tool_use', ...call },
        ],
      },
      words,
      duration: 1800,
      usage: { ...NO_USAGE, input: 1400, output: 100 },
      cost: 0.01,
    }))
    const steps = script.map(([, call], index) => ({
      ...(call
        ? { kind: 'call' as const, step: index + 1, title: describeCall(call), call, after: index + 1 }
        : { kind: 'end' as const, title: 'the last screen' }),
      index,
      task,
      before: index,
      completion: id(index),
      duration: 1300,
    }))
    return {
      size: SIZE,
      recordedAt: '2027-01-01T10:00:00Z',
      models: ['stand-in'],
      frames,
      steps,
      completions,
      ...sumSpend(completions),
    }
  }

  async createInvoiceRecording(button?: string): Promise<Recording> {
    const filled = { customer: 'Ada Lovelace', units: '9', total: '108.00', button }
    return this.createRecording('Save an invoice for 9 units', [
      [
        await renderForm({}),
        createComputerCall({ action: 'left_click', coordinate: [690, 266] }),
        'I will start with the customer.',
      ],
      [await renderForm({ customer: '|' }), createComputerCall({ action: 'type', text: 'Ada Lovelace\t9' })],
      [
        await renderForm(filled),
        createComputerCall({
          action: 'scroll',
          coordinate: [640, 480],
          scroll_direction: 'down',
          scroll_amount: 3,
        }),
      ],
      [
        await renderForm(filled),
        createComputerCall({ action: 'left_click', coordinate: [830, 438] }),
        'The total is right, so I will save.',
      ],
      [
        await renderForm({ ...filled, banner: 'Saved' }),
        createComputerCall({
          action: 'left_click_drag',
          start_coordinate: [400, 180],
          coordinate: [700, 120],
        }),
      ],
      [
        await renderForm({ ...filled, banner: 'Saved' }),
        { tool: 'bash', input: { command: 'cat invoice.txt' } },
      ],
      [await renderForm({ ...filled, banner: 'Saved as 17' }), undefined, 'The invoice is saved.'],
    ])
  }

  createReport(tests: ReportTest[]): ReportData {
    return { startedAt: '2027-01-02T09:30:00Z', duration: 8400, mode: 'replay', tests, images: this.images }
  }
}

export function createTest(
  id: string,
  recording: Recording,
  trace: Partial<ReportTest['trace']> = {},
  test: Partial<ReportTest> = {},
): ReportTest {
  const base = {
    mode: 'replay',
    desktop: 'private',
    cassette: `__cassettes__/invoice/${id}`,
    changed: false,
  } as const
  const spent = { usage: NO_USAGE, cost: 0, requests: 0 }
  return {
    id,
    name: `invoice > ${id}`,
    file: 'test/invoice.test.ts',
    line: 12,
    state: 'passed',
    duration: 900,
    errors: [],
    trace: {
      ...base,
      recording,
      durations: recording.steps.map(() => 24),
      ignored: [],
      apps: [],
      spent,
      ...trace,
    },
    ...test,
  }
}

/** One test of each kind that the viewer shows. */
export async function createSampleReport() {
  const builder = new RecordingBuilder()
  const invoice = await builder.createInvoiceRecording()
  const filled = { customer: 'Ada Lovelace', units: '9' }
  const [expected, actualFrame] = [
    await renderForm({ ...filled, total: '108.00' }),
    await renderForm({ ...filled, total: '103.00' }),
  ]
  const difference = findChanges(expected, actualFrame, 16)
  const actual = await builder.storeImage(actualFrame)
  const getDivergenceFields = (index: number) => ({
    at: index,
    completion: invoice.steps[index]?.completion,
    environment: [],
  })
  const failed = (...errors: string[]) => ({ state: 'failed' as const, errors })
  const apps = [{ command: 'invoice-app', output: 'ready\n\u001b[31mdiscount table is stale\u001b[0m\n' }]
  const ignorable = [{ x: 496, y: 362, width: 150, height: 24 }]
  const screen = {
    kind: 'screen-changed' as const,
    ...difference,
    ignorable,
    waited: 5000,
    captures: 3,
    stillAfter: 40,
  }

  const maskedRecording = structuredClone(invoice)
  maskedRecording.frames[1]!.skipped = 'passing'
  maskedRecording.frames[2]!.moving = [{ x: 880, y: 180, width: 32, height: 32 }]
  maskedRecording.frames[2]!.fields = [
    { x: 504, y: 254, width: 200, height: 24, name: 'password', secret: true },
  ]
  maskedRecording.steps[5]!.outcome = { text: 'cat: invoice.txt: No such file', error: true }
  const rows = invoice.steps.map(({ call, completion, before }, index) => ({
    recorded: completion!,
    live: `msg_live${index}`,
    frame: before,
    recordedCalls: call ? [call] : [],
    liveCalls:
      index === 3
        ? [createComputerCall({ action: 'left_click', coordinate: [690, 316] })]
        : call
          ? [call]
          : [],
    liveWords: index === 3 ? 'I will check the units first.' : '',
    agrees: index !== 3,
  }))
  const markup = await builder.createRecording(MARKUP, [
    [expected, createComputerCall({ action: 'type', text: MARKUP }), MARKUP],
    [expected],
  ])

  const tests = [
    createTest('passes', invoice),
    createTest(
      'digit',
      invoice,
      { durations: [21, 35, 18], actual, apps, divergence: { ...screen, ...getDivergenceFields(3) } },
      failed(
        'ReplayDivergenceError: the screen differs from the recording before step 4 of 6\n  If it is intended:  npx vitest-cua run --heal invoice.test.ts  (calls Claude, billed)',
      ),
    ),
    createTest(
      'output',
      invoice,
      {
        durations: [1, 1, 1, 1, 1],
        divergence: {
          kind: 'tool-output-changed',
          field: 'the result',
          expected: 'units 9\ntotal 108 EUR',
          actual: 'units 9\ntotal 103 EUR',
          ...getDivergenceFields(5),
        },
      },
      failed('ReplayDivergenceError: the result of step 6 differs from the recording'),
    ),
    createTest(
      'assertion',
      invoice,
      { actual, apps },
      failed('AssertionError: expected 103 to be 108\n\n- 108\n+ 103'),
    ),
    createTest('masked', maskedRecording, { ignored: [{ rect: ignorable[0]!, from: 2, to: 4 }] }),
    createTest('accepted', await builder.createInvoiceRecording('#16a34a'), {
      mode: 'accept',
      previous: invoice,
      changed: true,
    }),
    createTest('drift', invoice, {
      mode: 'drift',
      drift: { model: 'newer-model', rows },
      spent: { usage: NO_USAGE, cost: 0.25, requests: 7 },
    }),
    createTest('agent', invoice, { desktop: 'recorded' }),
    createTest(
      'markup',
      markup,
      { apps: [{ command: MARKUP, output: MARKUP }] },
      { id: 'a&b=#c', name: MARKUP, file: MARKUP, ...failed(MARKUP) },
    ),
    createTest('skipped', invoice, {}, { state: 'skipped', duration: 0, trace: undefined }),
  ]
  return { data: builder.createReport(tests), expected, wrong: actualFrame, difference }
}
