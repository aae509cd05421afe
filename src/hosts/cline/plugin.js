// Written by `inforce install`, and removed by `inforce uninstall`.
// It forwards Cline's events to inforce, and does nothing if that is missing.
// Cline ends its run if a hook throws or takes three seconds, so `guarded` wraps every hook.
import { execFile } from "node:child_process"

const PROGRAM = "inforce"

/** One hook may take this many milliseconds. The rest of the three seconds is for the way to the host and back. */
const PATIENCE = 2200

/** @typedef {{ text?: string, deny?: string }} Reply */
/** @typedef {(name: string, fields?: object) => Promise<Reply | undefined>} Ask */

/** @type {string | undefined} */
let sessionId
/** inforce has been told of these messages as prompts. */
const reported = new Set()
/** inforce has denied these calls. The host reports a result for them too. */
const denied = new Set()
/** This maps each agent to the text that went with its last request. */
const lastTexts = new Map()

/**
 * Gives `undefined` if inforce fails, or has not answered by the deadline.
 * @param {string} name @param {object} payload @param {number} deadline @returns {Promise<Reply | undefined>}
 */
const run = (name, payload, deadline) =>
  new Promise((resolve) => {
    const child = execFile(PROGRAM, ["hook", "cline", name], { maxBuffer: 1 << 26 }, (error, printed) => {
      clearTimeout(timer)
      try {
        resolve(error ? undefined : JSON.parse(printed || "{}"))
      } catch {
        resolve(undefined)
      }
    })
    // The answer does not wait for the process to end, since that may take any time.
    const timer = setTimeout(() => {
      resolve(undefined)
      child.kill("SIGKILL")
    }, deadline - Date.now())
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
  })

/** @param {(event: any, ask: Ask) => Promise<object | undefined>} hook */
const guarded = (hook) => async (/** @type {any} */ event) => {
  try {
    const deadline = Date.now() + PATIENCE
    const { agentId, parentAgentId, conversationId } = event.snapshot
    const agent = {
      session_id: sessionId ?? conversationId,
      agent_id: parentAgentId ? agentId : undefined,
      cwd: process.cwd(),
    }
    return await hook(event, (name, fields) => run(name, { ...agent, ...fields }, deadline))
  } catch {
    return undefined
  }
}

/** @param {any} event */
const callOf = ({ toolCall, input }) => ({
  tool_name: toolCall.toolName,
  tool_input: input,
  tool_call_id: toolCall.toolCallId,
})

/** Returns what the person has typed since the model last answered. @param {any[]} messages */
const newPrompts = (messages) => {
  const lastAnswer = messages.map((message) => message.role).lastIndexOf("assistant")
  return messages.slice(lastAnswer + 1).filter((message) => {
    const isTyped = message.role === "user" && message.metadata?.displayRole !== "system"
    return isTyped && !reported.has(message.id)
  })
}

/** Returns a text that changes with each compaction. @param {any[]} messages */
const summaryOf = (messages) => {
  const marks = messages.map((message) => message.metadata).filter((mark) => mark?.kind?.startsWith("compaction"))
  return marks.length > 0 ? JSON.stringify(marks) : undefined
}

export default {
  name: "inforce",
  manifest: { capabilities: ["hooks"] },

  /** @param {unknown} _ @param {any} context */
  setup(_, context) {
    sessionId = context?.session?.sessionId
  },

  hooks: {
    beforeModel: guarded(async ({ snapshot, request }, ask) => {
      const prompts = snapshot.parentAgentId ? [] : newPrompts(snapshot.messages)
      for (const { id, content } of prompts) {
        const prompt = content.find((/** @type {any} */ part) => part.type === "text")?.text
        if (await ask("prompt", { prompt })) reported.add(id)
      }
      const reply = await ask("request", { opening: request.systemPrompt, summary: summaryOf(request.messages) })
      // Without an answer, the last text still holds.
      if (reply) lastTexts.set(snapshot.agentId, reply.text)
      const text = lastTexts.get(snapshot.agentId)
      if (!text) return undefined
      // At the front, it leaves the provider's cache of the conversation intact.
      const ours = { id: "inforce", role: "user", createdAt: 0, content: [{ type: "text", text }] }
      return { messages: [ours, ...request.messages] }
    }),

    beforeTool: guarded(async (event, ask) => {
      // A headless run ends with this call, so denying it makes the turn go on.
      const isEnd = event.toolCall.toolName === "submit_and_exit"
      const reply = await ask(isEnd ? "submit" : "before", callOf(event))
      if (!reply?.deny) return undefined
      denied.add(event.toolCall.toolCallId)
      return { skip: true, reason: reply.deny, appendContext: reply.text }
    }),

    afterTool: guarded(async (event, ask) => {
      if (denied.delete(event.toolCall.toolCallId)) return undefined
      const isShell = event.toolCall.toolName === "run_commands"
      const results = [event.result.output].flat().map((one) => ({
        success: one?.success,
        result: isShell ? one?.result : undefined,
      }))
      const reply = await ask("after", { ...callOf(event), is_error: event.result.isError, results })
      return reply?.text ? { appendContext: reply.text } : undefined
    }),

    afterRun: guarded(async ({ snapshot }, ask) => {
      await ask("end", { run_id: snapshot.runId })
      return undefined
    }),
  },
}
