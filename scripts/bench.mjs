// For scripts/bench: the repositories, the measurements and the table.
import { execFileSync } from "node:child_process"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"

const [inforce, rulesync, scratch, yardstick] = process.argv.slice(2)
const env = { PATH: process.env.PATH, HOME: join(scratch, "home") }

/** @param {string} file @param {string} text */
const write = (file, text) => {
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, text)
  return file
}

/** About 1,000 characters, the median size of a path rule. @param {number} n */
const body = (n) => {
  const section = (/** @type {string} */ title) =>
    `## ${title} in area ${n}\n\n${[1, 2, 3, 4].map((k) => `- Point ${k} on ${title.toLowerCase()}: keep topic${n} and topic${(n * k) % 97} apart, and say why.\n`).join("")}`
  return ["Naming", "Errors", "Tests", "Migrations"].map(section).join("\n")
}

/**
 * An AGENTS.md, and Cursor rules in one folder: one in fifty always-on, the others for a folder each.
 * @param {string} name @param {number} rules @param {number} files
 */
const repository = (name, rules, files) => {
  const root = join(scratch, name)
  write(join(root, "AGENTS.md"), body(0))
  write(join(root, ".gitignore"), "node_modules/\ndist/\n*.log\n.env\n")
  for (let n = 1; n < rules; n++) {
    const front = n % 50 === 0 ? "alwaysApply: true" : `globs: src/area${n}/**/*.{ts,tsx}\nalwaysApply: false`
    write(join(root, `.cursor/rules/rule${n}.mdc`), `---\ndescription: Area ${n}\n${front}\n---\n${body(n)}`)
  }
  for (let n = 0; n < files; n++) write(join(root, `src/area${n % rules}/file${Math.floor(n / rules)}.ts`), "")
  execFileSync("git", ["init", "--quiet", root], { env })
  return root
}

/** @param {string} root @param {string} session @param {object} fields */
const payload = (root, session, fields) => JSON.stringify({ session_id: session, cwd: root, ...fields })

/** @param {number} area @param {string} root */
const reading = (area, root) => ({ hook_event_name: "PreToolUse", tool_name: "Read", tool_input: { file_path: `${root}/src/area${area}/file0.ts` } })

/**
 * Plays a Claude Code session of `calls` reads, and returns a command that is one more.
 * Each 25th read meets a new rule, and each 500th is followed by a compaction.
 * @param {string} root @param {string} session @param {number} calls
 * @returns {Timed}
 */
const hookAfter = (root, session, calls) => {
  const send = (/** @type {object} */ fields) => execFileSync(inforce, ["hook", "claude"], { env, input: payload(root, session, fields) }).toString()
  const start = (/** @type {string} */ source) => Array.from({ length: 8 }, () => send({ hook_event_name: "SessionStart", source }))
  start("startup")
  if (!send(reading(1, root)).includes("topic1 ")) throw new Error("the hook delivered nothing, so there is nothing to measure")
  for (let call = 1; call < calls; call++) {
    if (send(reading(1 + (Math.floor(call / 25) % 99), root))) send({ hook_event_name: "PostToolBatch" })
    if (call % 500 === 0) start("compact")
  }
  send(reading(1, root))
  send({ hook_event_name: "PostToolBatch" })
  return { command: `${inforce} hook claude`, input: write(join(scratch, `${session}.json`), payload(root, session, reading(1, root))) }
}

/** @typedef {{ command: string, input?: string, cwd?: string }} Timed */

/** @param {number[]} values */
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1]

/**
 * Median seconds of each command. They take turns, so that a machine that drifts slows them alike.
 * @param {Timed[]} commands @param {number} rounds @param {number} runs
 */
const time = (commands, rounds, runs) => {
  const times = commands.map(() => /** @type {number[]} */ ([]))
  const report = join(scratch, "hyperfine.json")
  for (let round = 0; round < rounds; round++) {
    commands.forEach(({ command, input, cwd }, at) => {
      const options = ["--shell=none", "--warmup=1", `--runs=${runs}`, "--export-json", report, ...(input ? ["--input", input] : [])]
      execFileSync("hyperfine", [...options, command], { env, cwd, stdio: "ignore" })
      times[at].push(...JSON.parse(readFileSync(report, "utf8")).results[0].times)
    })
  }
  return times.map(median)
}

/** Peak resident memory in MB, from GNU time. @param {Timed} timed */
const memory = ({ command, input }) => {
  const report = join(scratch, "time.txt")
  execFileSync("time", ["-f", "%M", "-o", report, ...command.split(" ")], { env, input: input ? readFileSync(input) : "", stdio: ["pipe", "ignore", "ignore"] })
  return Number(readFileSync(report, "utf8")) * 1.024e-3
}

/** @param {string} work @param {number} value @param {number | null} limit @param {string} detail */
const row = (work, value, limit, detail) => {
  const isOver = limit !== null && value > limit
  if (isOver) process.exitCode = 1
  console.log(`| ${work} | ${Number(value.toPrecision(2))}${isOver ? " OVER" : ""} | ${limit === null ? "" : Number(limit.toPrecision(2))} | ${detail} |`)
}

/** @param {string} work @param {number} a @param {number} b @param {number | null} limit */
const ratio = (work, a, b, limit) => row(work, a / b, limit, `${(a * 1000).toFixed(1)} ms / ${(b * 1000).toFixed(1)} ms`)

mkdirSync(env.HOME)
const [small, wide, medium, large] = [repository("small", 100, 100), repository("wide", 100, 100000), repository("medium", 1000, 1000), repository("large", 10000, 10000)]
const hooks = [hookAfter(small, "small", 9), hookAfter(wide, "wide", 9), hookAfter(small, "long", 4999), hookAfter(medium, "medium", 9)]
const [hook, hookWide, hookLate, hookMedium, node, empty] = time([...hooks, { command: `${yardstick} -e ""` }, { command: join(scratch, "empty") }], 10, 20)

console.log("| Work | Measured | Limit | Medians |\n|---|---|---|---|")
ratio('A hook, 100 rules, against `node -e ""`', hook, node, 1 / 10)
ratio('A hook, 1,000 rules, against `node -e ""`', hookMedium, node, 1 / 3)
ratio("The same, against an empty Rust program", hookMedium, empty, null)
ratio("A hook among 100,000 files, against 100", hookWide, hook, 1.2)
ratio("A session's 5,000th call, against its 10th", hookLate, hook, 1.5)
row("A hook's peak memory in MB, 1,000 rules", memory(hooks[3]), 25, "")

// The same rules in rulesync's own format, generated for one tool.
const generated = join(scratch, "rulesync")
for (let n = 0; n < 1000; n++) {
  const front = n === 0 ? "root: true" : `description: Area ${n}\nglobs: ["${n % 50 === 0 ? "**/*" : `src/area${n}/**/*.{ts,tsx}`}"]`
  write(join(generated, `.rulesync/rules/rule${n}.md`), `---\ntargets: ["*"]\n${front}\n---\n${body(n)}`)
}
const [check, generate] = time([{ command: `${inforce} -C ${medium} check` }, { command: `${rulesync} generate --targets cursor --features rules`, cwd: generated }], 2, 3)
ratio("`check`, 1,000 rules, against `rulesync generate`", check, generate, 1 / 20)

for (const words of ["list", "search migrations topic7", "check"]) {
  const [few, many] = [medium, large].map((root) => ({ command: `${inforce} -C ${root} ${words}` }))
  const [slow, fast] = time([many, few], 5, 5)
  const name = `\`${words.split(" ")[0]}\`, 10,000 rules against 1,000`
  ratio(`${name}: time`, slow, fast, 12)
  row(`${name}: memory`, memory(many) / memory(few), 12, `${memory(many).toFixed(0)} MB / ${memory(few).toFixed(0)} MB`)
}
