import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { CloseUp, DistinctChange } from '../../core/distinct-change.ts'
import { formatCount } from '../../core/text.ts'
import { getImageUrl } from './screen/render.ts'
import { CopyableCode, TextBlock } from './widgets.tsx'

/** A small close-up is enlarged by at most this factor. */
const MAX_SCALE = 1.5
const MAX_TEST_NAMES = 50

function CloseUpFigure({ closeUp, image, label }: { closeUp: CloseUp; image?: string; label: string }) {
  const { width, height, areas } = closeUp
  return (
    <figure>
      <figcaption class="muted">{label}</figcaption>
      {image ? (
        <svg
          viewBox={`0 0 ${width} ${height}`}
          width={width * MAX_SCALE}
          role="img"
          aria-label={`${label} screen`}
        >
          <image href={getImageUrl(image)} width={width} height={height} />
          {areas.map((area) => (
            <rect x={area.x - 2} y={area.y - 2} width={area.width + 4} height={area.height + 4} />
          ))}
        </svg>
      ) : (
        <p class="empty">There is no such screen.</p>
      )}
    </figure>
  )
}

interface Props {
  change: DistinctChange
  isCurrent?: boolean
  /** Returns the link to the test of a cassette, if the page has that test. */
  getTestHref?: (cassette: string) => string | undefined
  /** Controls at the end of the heading. */
  children?: ComponentChildren
}

export function ChangeCard({ change, isCurrent, getTestHref, children }: Props) {
  const { id, kind, description, tests, cassettes, screenCount, closeUp, command, oldText, newText } = change
  const cardRef = useRef<HTMLLIElement>(null)
  useLayoutEffect(() => {
    if (isCurrent) cardRef.current?.scrollIntoView({ block: 'nearest' })
  }, [isCurrent])
  return (
    <li ref={cardRef} class="change" aria-current={isCurrent}>
      <div class="toolbar">
        <h3>{description}</h3>
        <span class="badge">{kind}</span>
        <code class="muted">{id}</code>
        <span class="end">{children}</span>
      </div>
      {closeUp ? (
        <div class="pair">
          <CloseUpFigure closeUp={closeUp} image={closeUp.oldImage} label="Old" />
          <CloseUpFigure closeUp={closeUp} image={closeUp.newImage} label="New" />
        </div>
      ) : (
        (oldText ?? newText) !== undefined && (
          <div class="pair">
            {Object.entries({ Old: oldText, New: newText }).map(([label, text]) => (
              <figure>
                <figcaption class="muted">{label}</figcaption>
                <TextBlock>{text ?? ' '}</TextBlock>
              </figure>
            ))}
          </div>
        )
      )}
      <p class="affected-tests">
        <span class="muted">
          {screenCount > 0 && `${formatCount(screenCount, 'screen')} in `}
          {formatCount(tests.length, 'test')}:
        </span>
        {tests.slice(0, MAX_TEST_NAMES).map((name, index) => (
          <a class="badge" href={getTestHref?.(cassettes[index]!)} title={cassettes[index]}>
            {name}
          </a>
        ))}
        {tests.length > MAX_TEST_NAMES && `and ${tests.length - MAX_TEST_NAMES} more`}
      </p>
      {command && (
        <p>
          <span class="muted">If it is intended: </span>
          <CopyableCode text={command} />
        </p>
      )}
    </li>
  )
}
