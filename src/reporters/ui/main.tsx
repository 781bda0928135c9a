import { render } from 'preact'
import { App } from './app.tsx'
import { LiveApp } from './live.tsx'
import type { RunData } from './model/run-data.ts'
import { ReviewApp } from './review-app.tsx'
import { addImages } from './screen/render.ts'
import './styles/index.css'

const readEmbeddedJson = (id: string): string => document.getElementById(id)!.textContent

const run: RunData = JSON.parse(readEmbeddedJson('run'))
addImages(JSON.parse(readEmbeddedJson('images')))

function Page() {
  if (run.reviewCommand) return <ReviewApp changes={run.changes ?? []} command={run.reviewCommand} />
  return 'live' in document.body.dataset ? <LiveApp initialRun={run} /> : <App run={run} />
}

render(<Page />, document.getElementById('app')!)
