// This file has the hooks of OpenCode 1 and of Kilo.
import { HOST, attached, connect } from "./plugin.js"

/** Checks whether a message's parts are those that we add to keep a turn open. @param {any[]} parts */
const areOurs = (parts) => parts.some((part) => part.metadata?.inforce)

/** Returns what inforce needs from a part of a prompt. @param {any} part */
const forwarded = (part) => {
  if (part.type === "text") return [{ text: part.text, synthetic: part.synthetic }]
  if (part.type !== "file") return []
  return part.source?.path ? [{ file: part.source.path }] : attached(part.url)
}

/**
 * This maps each session to the last answer after which a prompt was queued. The host may load several copies of this
 * plugin, such as the administrator's and the user's, and they all share it.
 * @type {Map<string, string>}
 */
const queuedAfter = (/** @type {any} */ (globalThis).inforceQueuedAfter ??= new Map())

/** @param {{ directory: string, client: any }} host */
export const server = async ({ directory, client }) => {
  /** These hold each session's last prompt, and the model's last text that answers it. */
  const prompts = new Map()
  const lastTexts = new Map()
  /** inforce has let these calls through, and has not been told of their end. */
  const running = new Map()
  /** inforce has been told that these answers ended. */
  const ended = new Set()
  /** In these sessions, a prompt of ours waits for the running one to end. */
  const queued = new Set()

  /** @param {string} id */
  const parentOf = async (id) => (await client.session.get({ path: { id } })).data?.parentID
  const send = connect({ cwd: directory }, parentOf)

  /** @type {typeof send} */
  const ask = async (event, id, fields) => {
    const reply = await send(event, id, fields)
    if (reply.notice) client.tui?.showToast({ body: { message: reply.notice, variant: "info" } }).catch(() => {})
    return reply
  }

  /**
   * Kilo hides a new message from a running turn, so ours becomes the next prompt. That ends the running
   * turn after its current step, which would cut a subagent's work short, so a subagent gets none.
   * @param {string} id @param {string} answer @param {object} body
   */
  const queue = async (id, answer, body) => {
    try {
      if (queued.has(id) || (await parentOf(id))) return
      queued.add(id)
      if (queuedAfter.get(id) === answer) return
      queuedAfter.set(id, answer)
      await client.session.promptAsync({ path: { id }, body })
    } catch {
      queued.delete(id)
    }
  }

  /** Adds a message, which the host answers before it stops. @param {string} id @param {string} text */
  const keepOpen = async (id, text) => {
    // Without these, the host would go on with its default agent and model.
    const { agent, model, system, format } = prompts.get(id) ?? {}
    const parts = [{ type: "text", text, synthetic: true, metadata: { inforce: true } }]
    const body = { agent, model, variant: model?.variant, system, format, parts }
    if (HOST === "kilo") await queue(id, lastTexts.get(id), body)
    else await client.session.prompt({ path: { id }, body: { ...body, noReply: true } }).catch(() => {})
  }

  /**
   * Takes our messages out of a request, but for those that follow a turn's real end. A text that
   * leads up to a call is none, and nothing tells that until the answer is complete.
   * @param {any[]} messages
   */
  const dropEarlyEnds = (messages) => {
    let followsAnEnd = false
    const kept = messages.filter(({ info, parts }) => {
      if (info.role === "assistant") followsAnEnd = !parts.some((/** @type {any} */ part) => part.type === "tool")
      if (!areOurs(parts)) return true
      const isDue = followsAnEnd
      followsAnEnd = false
      return isDue
    })
    // The host heeds only a change in place.
    messages.splice(0, messages.length, ...kept)
  }

  return /** @type {Record<string, (input: any, output: any) => Promise<void>>} */ ({
    "experimental.chat.system.transform": async (input, { system }) => {
      // Kilo puts 1,600 characters of its own before the words that say what a request is for.
      const { text } = await ask("request", input.sessionID, { opening: String(system[0] ?? "").slice(0, 3000) })
      // Some providers take one system message only, and a second copy of this plugin may have run.
      if (text && !system.join("").includes(text)) system[0] = `${system[0] ?? ""}\n\n${text}`
    },
    "chat.message": async (input, { message, parts }) => {
      if (areOurs(parts)) return
      prompts.set(input.sessionID, message)
      await ask("prompt", input.sessionID, { parts: parts.flatMap(forwarded) })
    },
    "tool.execute.before": async (input, { args }) => {
      const call = { tool_name: input.tool, tool_input: args, tool_call_id: input.callID }
      const { deny } = await ask("before", input.sessionID, call)
      if (deny) throw new Error(deny)
      running.set(input.callID, call)
    },
    "tool.execute.after": async (input, output) => {
      running.delete(input.callID)
      const call = { tool_name: input.tool, tool_input: input.args, tool_call_id: input.callID }
      const result = input.tool === "bash" ? { exit: output?.metadata?.exit, output: output?.output } : {}
      // An MCP tool's result is a list, and text anywhere else is lost.
      const isList = Array.isArray(output?.content)
      if (!isList && typeof output?.output !== "string") return
      const { text } = await ask("after", input.sessionID, { ...call, ...result })
      if (text && isList) output.content.push({ type: "text", text })
      else if (text) output.output += `\n\n${text}`
    },
    "experimental.text.complete": async ({ sessionID, messageID }) => {
      lastTexts.set(sessionID, messageID)
      const { go_on } = await ask("ending", sessionID, { message_id: messageID })
      if (go_on) await keepOpen(sessionID, go_on)
    },
    "experimental.chat.messages.transform": async (_, { messages }) => {
      dropEarlyEnds(messages)
      const [answer, last] = messages.slice(-2)
      if (!last || !areOurs(last.parts) || ended.has(answer.info.id)) return
      ended.add(answer.info.id)
      await ask("end", last.info.sessionID, { message_id: answer.info.id })
    },
    "experimental.session.compacting": async (input) => {
      await ask("compacting", input.sessionID)
    },
    event: async ({ event }) => {
      const { sessionID, part } = event.properties ?? {}
      if (event.type === "message.removed") await ask("rewound", sessionID)
      if (event.type === "session.idle" && !queued.delete(sessionID)) {
        await ask("idle", sessionID, { message_id: lastTexts.get(sessionID) })
      }
      // No hook follows a call that fails.
      if (event.type === "message.part.updated" && part?.state?.status === "error" && running.has(part.callID)) {
        const call = running.get(part.callID)
        running.delete(part.callID)
        await ask("failed", part.sessionID, call)
      }
    },
  })
}
