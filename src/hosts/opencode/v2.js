// This file has the hooks of OpenCode 2.
import { attached, connect } from "./plugin.js"

/** In this tool, the model calls other tools from a program of its own. */
const CODE_TOOL = "execute"

/** @param {any} content A string, or a list of parts. @returns {any[]} */
const asParts = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : [...(content ?? [])])

/** @param {any} content */
const textOf = (content) => asParts(content).flatMap((part) => part.text ?? []).join("\n")

/** Keeps a fault of ours from ending the session. @param {(event: any) => Promise<void>} hook */
const failingOpen = (hook) => (/** @type {any} */ event) => hook(event).catch(() => {})

/** The host shows a thrown error as JSON, which would escape each line of a rule. @param {any[]} messages */
const unescapeDenials = (messages) => {
  for (const part of messages.flatMap((message) => (message.role === "tool" ? message.content : []))) {
    const reason = part.result?.type === "error" ? part.result.value?.error?.message : undefined
    if (reason?.includes("inforce ")) part.result = { type: "error", value: reason }
  }
}

/** Adds our text to what the model gets for a call. @param {any} event @param {string} text */
const addToResult = (event, text) => {
  if (event.status === "error") {
    event.error.message += `\n\n${text}`
    return
  }
  const [theirs, ours] = [asParts(event.result.content), { type: "text", text }]
  // Unless the tool has limited its own result, the host will cut the end off a long one.
  const mayBeCut = event.result.metadata?.truncated === undefined
  event.result.content = mayBeCut ? [ours, ...theirs] : [...theirs, ours]
}

/** @param {any} context */
export const setup = async ({ location, session, tool, event: events }) => {
  // Kilo calls this too, with a context that has no such hooks.
  if (!session?.hook || !tool?.hook) return undefined
  const common = { cwd: location.directory, host_major: 2 }
  const ask = connect(common, async (sessionID) => (await session.get({ sessionID })).parentID)

  /**
   * This maps each running call of the code tool to what inforce has said of the calls inside it.
   * The model's program may drop a result or catch an error, so the outer result carries these texts.
   * @type {Map<string, string[]>}
   */
  const saidInside = new Map()
  /** These sessions belong to this folder. The host's events tell of other folders' too. @type {Set<string>} */
  const sessions = new Set()
  /** This maps each session to the id of the event that reported its last compaction. @type {Map<string, string>} */
  const lastCompactions = new Map()

  /** @param {any} event */
  const keyOf = (event) => `${event.sessionID} ${event.id}`

  /** The calls inside a program all have its id, so their arguments tell them apart. @param {any} event */
  const callOf = (event) => ({
    tool_name: event.tool,
    tool_input: event.input,
    tool_call_id: event.id,
    is_inner: saidInside.has(keyOf(event)),
  })

  /** @param {any} event */
  const onPrompt = async ({ sessionID, prompt }) => {
    const files = (prompt.files ?? []).flatMap((/** @type {any} */ file) => attached(file.uri))
    await ask("prompt", sessionID, { parts: [{ text: prompt.text }, ...files] })
  }

  /** @param {{ sessionID: string, system: any[], messages: any[] }} request */
  const onRequest = async ({ sessionID, system, messages }) => {
    sessions.add(sessionID)
    const sources = system.flatMap((part) => part.metadata?.experimental?.instructions ?? [])
    const checkpoint = messages.find((message) => textOf(message.content).startsWith("<conversation-checkpoint>"))
    const { text } = await ask("request", sessionID, {
      instructions: sources.find((source) => source.key === "core/instructions")?.text,
      updates: messages.filter((message) => message.role === "system").map((message) => textOf(message.content)),
      // A summary that a provider keeps to itself leaves no checkpoint.
      summary: checkpoint?.id ?? lastCompactions.get(sessionID),
    })
    if (text) system.push({ type: "text", text })
    unescapeDenials(messages)
  }

  /** @param {any} event */
  const beforeCall = async (event) => {
    if (event.tool === CODE_TOOL) {
      saidInside.set(keyOf(event), [])
      return
    }
    const { deny } = await ask("before", event.sessionID, callOf(event))
    if (!deny) return
    saidInside.get(keyOf(event))?.push(deny)
    throw new Error(deny)
  }

  /** @param {any} event */
  const afterCall = async (event) => {
    const inside = saidInside.get(keyOf(event))
    if (event.tool === CODE_TOOL) {
      saidInside.delete(keyOf(event))
      const shown = event.status === "error" ? event.error.message : textOf(event.result.content)
      const unread = [...new Set(inside)].filter((text) => !shown.includes(text))
      if (unread.length > 0) addToResult(event, unread.join("\n\n"))
      return
    }
    const { exit, output, status } = (event.tool === "shell" && event.result?.output) || {}
    const name = event.status === "error" ? "failed" : "after"
    const { text } = await ask(name, event.sessionID, { ...callOf(event), exit, output, status })
    if (text && inside) inside.push(text)
    else if (text) addToResult(event, text)
  }

  /** @param {any} event */
  const onIdle = async ({ sessionID }) => {
    const { go_on } = await ask("end", sessionID, { time: Date.now() })
    if (go_on) await session.synthetic({ sessionID, text: go_on, description: "inforce has kept this turn going" })
  }

  const stop = new AbortController()
  const followEvents = async () => {
    for await (const { id, type, data } of events.subscribe({ signal: stop.signal })) {
      if (!sessions.has(data?.sessionID)) continue
      if (type === "session.compaction.ended") lastCompactions.set(data.sessionID, id)
      if (type === "session.revert.committed") await ask("rewound", data.sessionID)
    }
  }

  await session.hook("prompt", failingOpen(onPrompt))
  await session.hook("context", failingOpen(onRequest))
  await tool.hook("execute.before", beforeCall)
  await tool.hook("execute.after", failingOpen(afterCall))
  await session.hook("experimental.idle", failingOpen(onIdle))
  followEvents().catch(() => {})
  return () => stop.abort()
}
