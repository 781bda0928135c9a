import {
  BetaAbstractComputerToolset20260801,
  ToolError,
  type BetaComputerToolsetOptions,
} from '@anthropic-ai/sdk/helpers/beta/toolsets'
import type { Perform, PerformOptions } from './perform.ts'

export type ToolsetOptions = BetaComputerToolsetOptions & PerformOptions

type Execute = BetaAbstractComputerToolset20260801['execute']

/** The test's desktop as the SDK's computer toolset. Approval is left to the `approve` option. */
export class DesktopToolset extends BetaAbstractComputerToolset20260801 {
  readonly #perform: Perform
  readonly #options: PerformOptions

  constructor(perform: Perform, { vars, ...options }: ToolsetOptions = {}) {
    super({ confirm: () => true, ...options })
    this.#perform = perform
    this.#options = { vars }
  }

  override async execute(
    ...[context, name, input]: Parameters<Execute>
  ): Promise<Awaited<ReturnType<Execute>>> {
    const call = { id: context.toolUse?.id ?? '', name, input, toolset_name: this.toolsetName }
    const { content, is_error } = await this.#perform(call, this.#options)
    const [block] = content
    if (block.type === 'image') return { data: block.source.data }
    if (is_error) throw new ToolError(block.text)
    const [, x, y] = /^X=(\d+),Y=(\d+)$/.exec(block.text) ?? []
    return x === undefined ? undefined : { x: Number(x), y: Number(y) }
  }
}
