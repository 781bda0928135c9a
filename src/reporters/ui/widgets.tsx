import type { ComponentChildren } from 'preact'
import { useRef, useState } from 'preact/hooks'

export function SegmentedControl(props: {
  label: string
  names: string[]
  selectedIndex: number
  onSelect: (index: number) => void
}) {
  return (
    <div class="button-group" role="group" aria-label={props.label}>
      {props.names.map((name, index) => (
        <button aria-pressed={index === props.selectedIndex} onClick={() => props.onSelect(index)}>
          {name}
        </button>
      ))}
    </div>
  )
}

/** A line of code, with a button that copies it. */
export function CopyableCode({ text }: { text: string }) {
  const codeRef = useRef<HTMLElement>(null)
  const [copied, setCopied] = useState<string>()
  const copyText = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text)
      setCopied(text)
    } catch {
      // The Clipboard API requires a secure context. Select the text for a manual copy.
      getSelection()?.selectAllChildren(codeRef.current!)
    }
  }
  return (
    <span class="copyable">
      <code ref={codeRef}>{text}</code>
      <button onClick={() => void copyText()}>{copied === text ? 'Copied' : 'Copy'}</button>
    </span>
  )
}

/** Preformatted text. It is focusable, so that the keyboard can scroll it. */
export function TextBlock({ children }: { children: ComponentChildren }) {
  return <pre tabIndex={0}>{children}</pre>
}

/** A section whose content is not built until it is opened. */
export function Collapsible(props: {
  title: ComponentChildren
  open?: boolean
  children: () => ComponentChildren
}) {
  const [open, setOpen] = useState(props.open ?? false)
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.title}</summary>
      {open && props.children()}
    </details>
  )
}

/** Labelled values. Those without a value are left out. */
export function DescriptionList({
  entries,
  kind = 'inline-list',
}: {
  entries: Record<string, ComponentChildren>
  kind?: string
}) {
  const presentEntries = Object.entries(entries).filter(([, value]) => value)
  if (presentEntries.length === 0) return null
  return (
    <dl class={kind}>
      {presentEntries.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}

const ICONS = {
  passed: 'M3 8.5l3.2 3.2L13 4.8',
  failed: 'M4 4l8 8M12 4l-8 8',
  skipped: 'M4 8h8',
  interrupted: 'M4 4h8v8H4z',
  running: 'M8 2.5A5.5 5.5 0 1 1 2.5 8',
  stored: 'M2 4h12v8H2zM5.5 8h.01M10.5 8h.01',
  play: 'M5 3l8 5-8 5z',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  previous: 'M10 3.5L5.5 8l4.5 4.5',
  next: 'M6 3.5L10.5 8L6 12.5',
  theme: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M10 3v10M12 4.5v7',
}

export function Icon({ name, label = name }: { name: keyof typeof ICONS; label?: string }) {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 16 16" role="img" aria-label={label}>
      <path d={ICONS[name]} />
    </svg>
  )
}
