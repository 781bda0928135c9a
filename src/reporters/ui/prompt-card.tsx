import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { formatCount } from '../../core/text.ts'
import { getNamedImage } from './model/screen-image.ts'
import { addImages, removeImage } from './screen/render.ts'
import { TargetScreen } from './screen/target-screen.tsx'
import type { OpenPrompt } from './use-live-run.ts'

/** Longer than the default double-click interval of desktop systems, which is at most 500 ms. */
const INPUT_GUARD_MS = 600

interface Props {
  prompt: OpenPrompt
  /** The test's current screen. It replaces `prompt.screen`, which was captured when the prompt was created. */
  liveImageName?: string
  queuedCount: number
}

/** True until `INPUT_GUARD_MS` pass with no pointer press, so that no part of an earlier gesture can answer. */
function useInputGuard(): boolean {
  const [isGuarded, setIsGuarded] = useState(true)
  useLayoutEffect(() => {
    if (!isGuarded) return undefined
    let timer: ReturnType<typeof setTimeout> | undefined
    const restartTimer = (): void => {
      clearTimeout(timer)
      timer = setTimeout(() => setIsGuarded(false), INPUT_GUARD_MS)
    }
    restartTimer()
    addEventListener('pointerdown', restartTimer)
    return () => {
      clearTimeout(timer)
      removeEventListener('pointerdown', restartTimer)
    }
  }, [isGuarded])
  return isGuarded
}

/** Must be keyed by `prompt.id`. */
export function PromptCard({ prompt, liveImageName, queuedCount }: Props) {
  const { id, kind, test, title, reason, screen, call } = prompt
  const isGuarded = useInputGuard()
  const cardRef = useRef<HTMLElement>(null)
  const snapshotName = `prompt-${id}`
  const imageName = liveImageName ?? (screen && snapshotName)

  useLayoutEffect(() => {
    if (screen) addImages({ [snapshotName]: screen })
    return () => removeImage(snapshotName)
  }, [])
  useEffect(() => {
    cardRef.current?.scrollIntoView({ block: 'start' })
  }, [])

  const getButtonProps = (answer: 'yes' | 'no') => ({
    'aria-disabled': isGuarded,
    // `detail` is the click count, which covers a double-click interval above `INPUT_GUARD_MS`.
    onClick: ({ detail }: MouseEvent) => {
      if (!isGuarded && detail <= 1) void fetch(`answer/${id}/${answer}`, { method: 'POST' })
    },
  })

  return (
    <section ref={cardRef} class="card prompt" role="alert">
      <p class="muted">
        {test}{' '}
        {queuedCount > 0 && <span class="badge info">{formatCount(queuedCount, 'more question')}</span>}
      </p>
      <h2>{kind === 'approval' ? `Allow ${title}?` : title}</h2>
      <p class="prose">{reason}</p>
      <div class="toolbar">
        <button class="primary" {...getButtonProps('yes')}>
          {kind === 'approval' ? 'Allow' : 'Continue'}
        </button>
        {kind === 'approval' && <button {...getButtonProps('no')}>Deny</button>}
      </div>
      {imageName && <TargetScreen screenImage={getNamedImage(imageName)} call={call} />}
    </section>
  )
}
