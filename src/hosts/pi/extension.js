// Written by `inforce install`, and removed by `inforce uninstall`.
// It forwards Pi's events to inforce, and does nothing if that is missing.
import { execFile } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

const PROGRAM = "inforce"

/** @typedef {{ text?: string, deny?: string, go_on?: string, notice?: string }} Reply */
/** @typedef {(event: any, context: any) => unknown} Handler */

/**
 * Never throws, since Pi blocks a call whose handler does.
 * @param {string} name @param {any} context @param {object} fields @returns {Promise<Reply>}
 */
const ask = async (name, context, fields = {}) => {
  try {
    const payload = { session_id: context.sessionManager.getSessionId(), cwd: context.cwd, ...fields }
    const printed = await new Promise((resolve) => {
      const options = { timeout: 20000, maxBuffer: 1 << 26 }
      const child = execFile(PROGRAM, ["hook", "pi", name], options, (_, out) => resolve(out))
      child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
    })
    const reply = JSON.parse(printed) ?? {}
    if (reply.notice && context.hasUI) context.ui.notify(reply.notice, "info")
    else if (reply.notice) console.error(reply.notice)
    return reply
  } catch {
    return {}
  }
}

/**
 * Pi 1.10 drops an `@` before a path, and 1.11 keeps it. Both meet a guard if the `@` counts as a slip
 * exactly where only the path without it leads somewhere.
 * @param {string} path @param {string} folder
 */
const withoutStrayAt = (path, folder) => {
  if (!path.startsWith("@")) return path
  const [first] = path.split(/[\\/]/)
  const isStray = !existsSync(join(folder, first)) && existsSync(join(folder, first.slice(1)))
  return isStray ? path.slice(1) : path
}

/** Pi's own tools take a `file:` URL too. @param {any} input @param {string} folder */
const withPlainPath = (input, folder) => {
  if (typeof input?.path !== "string") return input
  const path = withoutStrayAt(input.path, folder)
  try {
    return { ...input, path: path.startsWith("file://") ? fileURLToPath(path) : path }
  } catch {
    return input // The tool fails on it too.
  }
}

/** @param {any} event @param {any} context */
const callOf = (event, context) => ({
  tool_name: event.toolName,
  tool_input: withPlainPath(event.input, context.cwd),
  tool_call_id: event.toolCallId,
  parent_call_id: event.parentToolCallId,
})

/** @param {any[]} content */
const textOf = (content) => content.map((part) => part.text ?? "").join("\n")

/** @param {{ on: (name: string, handler: Handler) => void }} pi */
export default (pi) => {
  /** These options say how this turn's system prompt is made. Later extensions may still change it. @type {any} */
  let promptOptions

  pi.on("session_start", async (_, context) => {
    // The event's reason is `startup` for `--continue` too.
    const entries = context.sessionManager.getBranch()
    const resumes = entries.some((/** @type {any} */ entry) => entry.message?.role === "user")
    await ask("start", context, { source: resumes ? "resume" : "startup" })
  })

  pi.on("input", async (event, context) => {
    if (event.source !== "extension") await ask("prompt", context, { prompt: event.text })
  })

  pi.on("before_agent_start", (event) => {
    promptOptions = event.systemPromptOptions
  })

  pi.on("context_with_system", async ({ messages }, context) => {
    const { text } = await ask("request", context)
    if (!text) return undefined
    const [system, ...others] = messages
    // Pi drops every section once an extension has replaced the system prompt.
    if (promptOptions?.forceSystemPrompt === undefined) {
      return { messages: [{ ...system, sections: { ...system.sections, inforce: text } }, ...others] }
    }
    // A second copy of this extension may have run.
    const theirs = others.filter((/** @type {any} */ message) => message.customType !== "inforce-rules")
    const ours = { role: "custom", customType: "inforce-rules", content: text, timestamp: system.timestamp }
    return { messages: [system, ours, ...theirs] }
  })

  pi.on("tool_call", async (event, context) => {
    const { deny } = await ask("before", context, callOf(event, context))
    return deny ? { block: true, reason: deny } : undefined
  })

  pi.on("tool_result", async (event, context) => {
    const output = event.input?.command ? textOf(event.content) : undefined
    const { text } = await ask("after", context, { ...callOf(event, context), is_error: event.isError, output })
    if (!text) return undefined
    // Pi would drop the structured result if it were not given again.
    return { content: [...event.content, { type: "text", text }], structuredContent: event.structuredContent }
  })

  pi.on("session_compact", async (_, context) => {
    await ask("compacted", context)
  })

  pi.on("session_tree", async (_, context) => {
    await ask("rewound", context)
  })

  pi.on("agent_before_settle", async (event, context) => {
    // The last entry tells this end from the next.
    const { go_on } = await ask("end", context, { outcome: event.outcome, last: context.sessionManager.getLeafId() })
    if (!go_on) return undefined
    const reason = { type: "custom_message", customType: "inforce", content: go_on, display: true }
    return { entries: [...event.entries, reason], continue: true }
  })
}
