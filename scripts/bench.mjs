// For scripts/bench: the repositories, the measurements and the table.
import { execFileSync } from "node:child_process"
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { parseArgs } from "node:util"
import { fleet } from "./benchmarks/fleet.mjs"
import { replay } from "./benchmarks/replay.mjs"
import { syntax } from "./benchmarks/syntax.mjs"

const text = /** @type {const} */ ({ type: "string", default: "" })
const { values: options } = parseArgs({
  options: { inforce: text, scratch: text, only: text, against: text, node: text, rulesync: text },
})
const { inforce, scratch } = options
const env = { PATH: process.env.PATH, HOME: join(scratch, "home") }

// The repositories

/** @param {string} file @param {string} content */
const write = (file, content) => {
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, content)
  return file
}

/** @param {string} root @param {string[]} words */
const git = (root, ...words) =>
  execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0", ...words], { env, cwd: root })

/** Makes a value when it is first asked for. @template T @param {() => T} make */
const lazy = (make) => {
  /** @type {T | undefined} */
  let value
  return () => (value ??= make())
}

/** About 1,000 characters, the median size of a path rule. @param {number} n */
const body = (n) => {
  const point = (/** @type {string} */ title, /** @type {number} */ k) =>
    `- Point ${k} on ${title.toLowerCase()}: keep topic${n} and topic${(n * k) % 97} apart, and say why.\n`
  const section = (/** @type {string} */ title) => `## ${title} in area ${n}\n\n${[1, 2, 3, 4].map((k) => point(title, k)).join("")}`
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
  git(root, "init", "--quiet")
  return root
}

const small = lazy(() => repository("small", 100, 100))
const wide = lazy(() => repository("wide", 100, 100000))
const medium = lazy(() => repository("medium", 1000, 1000))
const large = lazy(() => repository("large", 10000, 10000))

const CHECK = "---\npaths: [src/**]\nforbid: ['console\\.log\\(']\n---\nUse the logger.\n"

/** 50,000 committed files of 20 lines in 2,500 folders, all under one check. One in fifty holds an old match. */
const checked = lazy(() => {
  const root = repository("checked", 100, 100)
  write(join(root, ".inforce/rules/no-log.md"), CHECK)
  write(join(root, "node_modules/ignored/index.js"), "")
  const lines = Array.from({ length: 20 }, (_, k) => `export const value${k} = compute(${k})\n`).join("")
  for (let n = 100; n < 50000; n++) {
    const oldMatch = n % 50 === 0 ? "console.log(value0)\n" : ""
    write(join(root, `src/area${n % 100}/part${Math.floor(n / 100) % 25}/file${n}.ts`), lines + oldMatch)
  }
  git(root, "add", "--all")
  git(root, "commit", "--quiet", "--message", "All")
  return root
})

const EXPRESSIONS = [
  String.raw`console\.log\(`, String.raw`\bdebugger\b`, String.raw`:\s*any\b`, "@ts-ignore", String.raw`\b(it|describe)\.only\(`,
  String.raw`\beval\(`, String.raw`(?i)todo\b`, String.raw`process\.env\.\w+`, String.raw`from\s+"lodash"`, String.raw`\bvar\s+\w+`,
]

/**
 * 5,000 committed source files in 1,250 folders, under ten `forbid` rules.
 * They have 10 to 400 lines, and one in twenty holds an old match.
 */
const sources = lazy(() => {
  const root = repository("sources", 1, 0)
  EXPRESSIONS.forEach((expression, n) => {
    write(join(root, `.inforce/rules/forbid${n}.md`), `---\npaths: ['**/*.ts']\nforbid: ['${expression}']\n---\nAvoid pattern ${n}.\n`)
  })
  for (let n = 0; n < 5000; n++) {
    const lines = Array.from({ length: 10 + ((n * 37) % 391) }, (_, k) => `export const value${k} = compute(${n}, ${k})\n`)
    if (n % 20 === 0) lines.push("console.log(value0)\n")
    write(join(root, `packages/package${n % 50}/src/part${Math.floor(n / 50) % 25}/file${n}.ts`), lines.join(""))
  }
  // Otherwise git would read the files again that were written in the same second as its index.
  execFileSync("sleep", ["2"])
  git(root, "add", "--all")
  git(root, "commit", "--quiet", "--message", "All")
  return root
})

/** 100,000 committed files under one check, of which 20,000 are Markdown pages. */
const documented = lazy(() => {
  const root = repository("documented", 100, 80000)
  write(join(root, ".inforce/rules/no-log.md"), CHECK)
  for (let n = 0; n < 20000; n++) write(join(root, `docs/part${n % 100}/page${n}.md`), `# Page ${n}\n`)
  git(root, "add", "--all")
  git(root, "commit", "--quiet", "--message", "All")
  return root
})

/** How many objects `verify` fetches for one changed file, in a clone that holds only that file's folder. @param {string} origin */
const fetchedByVerify = (origin) => {
  const root = join(scratch, "partial")
  git(origin, "config", "uploadpack.allowFilter", "true")
  git(scratch, "clone", "--quiet", "--filter=blob:none", "--sparse", `file://${origin}`, root)
  git(root, "sparse-checkout", "set", ".inforce", "src/area1")
  appendFileSync(join(root, "src/area1/file0.ts"), "work()\n")
  const count = () => Number(/in-pack: (\d+)/.exec(git(root, "count-objects", "-v").toString())?.[1])
  const before = count()
  execFileSync(inforce, ["-C", root, "verify"], { env })
  return count() - before
}

// The sessions, all of Claude Code

/** @typedef {{ command: string, input?: string, cwd?: string, prepare?: string }} Timed */

/** @param {number} area @param {string} root */
const reading = (area, root) => ({
  hook_event_name: "PreToolUse",
  tool_name: "Read",
  tool_input: { file_path: `${root}/src/area${area}/file0.ts` },
})

const SCRIPT = { tool_name: "Bash", tool_input: { command: "./build.sh" }, tool_use_id: "call" }
const BEFORE_SCRIPT = { hook_event_name: "PreToolUse", ...SCRIPT }
const AFTER_SCRIPT = { hook_event_name: "PostToolUse", ...SCRIPT, tool_response: { stdout: "", stderr: "" } }
const BATCH_ENDS = { hook_event_name: "PostToolBatch" }

/** @param {string} root @param {string} name @param {string} binary */
const session = (root, name, binary = inforce) => {
  const payload = (/** @type {object} */ fields) => JSON.stringify({ session_id: name, cwd: root, ...fields })
  const send = (/** @type {object} */ fields) => execFileSync(binary, ["hook", "claude"], { env, input: payload(fields) }).toString()
  let stored = 0
  return {
    send,
    /** The host runs eight hooks at a start. @param {string} source */
    start: (source = "startup") => Array.from({ length: 8 }, () => send({ hook_event_name: "SessionStart", source })),
    /** A command that sends this event. @param {object} fields @returns {Timed} */
    timed: (fields) => ({ command: `${binary} hook claude`, input: write(join(scratch, `${name}-${stored++}.json`), payload(fields)) }),
  }
}

/** A benchmark of a hook that does nothing would pass every limit. @param {string} said @param {string} words */
const expectIn = (said, words) => {
  if (!said.includes(words)) throw new Error(`there is nothing to measure: the hook did not say "${words}", but "${said.slice(0, 300)}"`)
}

/**
 * Plays a session of `calls` reads, and returns a command that is one more.
 * Each 25th read meets a new rule, and each 500th is followed by a compaction.
 * @param {string} root @param {string} name @param {number} calls
 */
const hookAfter = (root, name, calls, binary = inforce) => {
  const { send, start, timed } = session(root, name, binary)
  start()
  expectIn(send(reading(1, root)), "topic1 ")
  for (let call = 1; call < calls; call++) {
    if (send(reading(1 + (Math.floor(call / 25) % 99), root))) send(BATCH_ENDS)
    if (call % 500 === 0) start("compact")
  }
  send(reading(1, root))
  send(BATCH_ENDS)
  return timed(reading(1, root))
}

/** The hook before a script, in a session that has started. @param {string} root @param {string} name */
const beforeScript = (root, name, binary = inforce) => {
  const { send, start, timed } = session(root, name, binary)
  start()
  send(BEFORE_SCRIPT)
  send(BATCH_ENDS)
  return timed(BEFORE_SCRIPT)
}

/** @param {Timed} timed */
const shellLine = ({ command, input }) => `${command} <${input} >/dev/null`

/**
 * The prompt that follows a switch of branch, in which each of these always-on rules has changed.
 * @param {number} rules @returns {Timed}
 */
const promptAfterSwitch = (rules) => {
  const name = `changing${rules}`
  const root = repository(name, 1, 1)
  for (const [branch, offset] of /** @type {const} */ ([["old", 1000], ["new", 2000]])) {
    git(root, "switch", "--quiet", "--create", branch)
    for (let n = 0; n < rules; n++) write(join(root, `.inforce/rules/rule${n}.md`), `Keep topic${offset + n} apart.\n`)
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", branch)
  }
  const { send, timed } = session(root, name)
  const prompt = { hook_event_name: "UserPromptSubmit", prompt: "Go on." }
  const start = shellLine(timed({ hook_event_name: "SessionStart", source: "startup" }))
  const steps = [`rm -rf ${env.HOME}/.local/state/inforce`, `git -C ${root} switch -q old`, ...Array(8).fill(start), `git -C ${root} switch -q new`]
  const prepare = write(join(scratch, `${name}.sh`), steps.join("\n"))
  execFileSync("sh", ["-e", prepare], { env })
  expectIn(send(prompt), "Keep topic2")
  return { ...timed(prompt), prepare: `sh -e ${prepare}` }
}

/**
 * `report` in a project with `count` sessions, which are copies of one that was played.
 * @param {string} name @param {number} count
 */
const reportOf = (name, count) => {
  const root = repository(name, 100, 100)
  hookAfter(root, name, 200)
  const folder = join(env.HOME, ".local/state/inforce/sessions")
  const ledger = readFileSync(join(folder, `claude-${name}.jsonl`), "utf8")
  // A state folder of its own, so that the other project's sessions are no part of the work.
  const state = join(scratch, `${name}-state`)
  cpSync(join(folder, "../texts"), join(state, "inforce/texts"), { recursive: true })
  for (let n = 0; n < count; n++) {
    write(join(state, `inforce/sessions/claude-${n}.jsonl`), ledger.replaceAll(`"session":"${name}"`, `"session":"${n}"`))
  }
  const counted = execFileSync(inforce, ["-C", root, "report", "--json"], { env: { ...env, XDG_STATE_HOME: state } })
  if (JSON.parse(counted.toString()).sessions !== count) throw new Error("the report does not count the sessions")
  return { command: `env XDG_STATE_HOME=${state} ${inforce} -C ${root} report` }
}

// Measuring

/** @param {number[]} values */
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1]

/**
 * Median seconds of each command. They take turns, so that a machine that drifts slows them alike.
 * On the `cpu` clock, a round gives the mean of its runs' user and system time.
 * @param {Timed[]} commands @param {number} rounds @param {number} runs @param {"wall" | "cpu"} clock
 */
const time = (commands, rounds, runs, clock = "wall") => {
  const times = commands.map(() => /** @type {number[]} */ ([]))
  const report = join(scratch, "hyperfine.json")
  for (let round = 0; round < rounds; round++) {
    commands.forEach(({ command, input, cwd, prepare }, at) => {
      const flags = ["--shell=none", "--warmup=1", `--runs=${runs}`, "--export-json", report]
      if (input) flags.push("--input", input)
      if (prepare) flags.push("--prepare", prepare)
      execFileSync("hyperfine", [...flags, command], { env, cwd, stdio: "ignore" })
      const [result] = JSON.parse(readFileSync(report, "utf8")).results
      times[at].push(...(clock === "cpu" ? [result.user + result.system] : result.times))
    })
  }
  return times.map(median)
}

/** Peak resident memory in MB, from GNU time. @param {Timed} timed */
const memory = ({ command, input }) => {
  const report = join(scratch, "time.txt")
  const stdin = input ? readFileSync(input) : ""
  execFileSync("time", ["-f", "%M", "-o", report, ...command.split(" ")], { env, input: stdin, stdio: ["pipe", "ignore", "ignore"] })
  return Number(readFileSync(report, "utf8")) * 1.024e-3
}

/** @param {string} work @param {number} value @param {number | null} limit @param {string} detail */
const row = (work, value, limit, detail) => {
  const isOver = limit !== null && value > limit
  if (isOver) process.exitCode = 1
  const shown = (/** @type {number} */ number) => Number(number.toPrecision(2))
  console.log(`| ${work} | ${shown(value)}${isOver ? " OVER" : ""} | ${limit === null ? "" : Number(limit.toPrecision(3))} | ${detail} |`)
}

/** @param {string} work @param {number} a @param {number} b @param {number | null} limit */
const ratio = (work, a, b, limit) => row(work, a / b, limit, `${(a * 1000).toFixed(1)} ms / ${(b * 1000).toFixed(1)} ms`)

// The figures, in the groups that `--only` names

/** @type {Record<string, () => void>} */
const groups = {
  hook() {
    const hooks = [hookAfter(small(), "small", 9), hookAfter(wide(), "wide", 9), hookAfter(small(), "long", 4999), hookAfter(medium(), "medium", 9)]
    const yardsticks = [{ command: `${options.node} -e ""` }, { command: join(scratch, "empty") }]
    const [hook, hookWide, hookLate, hookMedium, node, empty] = time([...hooks, ...yardsticks], 10, 20)
    ratio('A hook, 100 rules, against `node -e ""`', hook, node, 1 / 8)
    ratio('A hook, 1,000 rules, against `node -e ""`', hookMedium, node, 1 / 3)
    ratio("The same, against an empty Rust program", hookMedium, empty, null)
    ratio("A hook among 100,000 files, against 100", hookWide, hook, 1.2)
    ratio("A session's 5,000th call, against its 10th", hookLate, hook, 1.5)
    row("A hook's peak memory in MB, 1,000 rules", memory(hooks[3]), 25, "")
  },

  against() {
    if (!options.against) return
    const cases = {
      "A read, 100 rules": (/** @type {string} */ name, /** @type {string} */ binary) => hookAfter(small(), name, 9, binary),
      "A read, 1,000 rules": (/** @type {string} */ name, /** @type {string} */ binary) => hookAfter(medium(), name, 9, binary),
      "Before a script, 100 rules": (/** @type {string} */ name, /** @type {string} */ binary) => beforeScript(small(), name, binary),
    }
    // A program that is linked for a fixed address starts up to a millisecond sooner, and we give that up on purpose.
    const header = readFileSync(options.against)
    const hasFixedAddress = header.toString("latin1", 1, 4) === "ELF" && header.readUInt16LE(16) === 2
    const limit = hasFixedAddress ? 1.35 : 1.05
    Object.entries(cases).forEach(([work, make], at) => {
      const [ours, theirs] = time([make(`ours${at}`, inforce), make(`theirs${at}`, options.against)], 20, 20)
      ratio(`${work}, against the other build`, ours, theirs, limit)
    })
  },

  changes() {
    const [many, few] = time([promptAfterSwitch(400), promptAfterSwitch(40)], 5, 4)
    ratio("400 always-on rules that all change, against 40", many, few, 10)
  },

  unchecked() {
    const switchedOff = repository("switched-off", 100, 100)
    execFileSync(inforce, ["-C", switchedOff, "switch", "off", "checks"], { env })
    const scripts = [beforeScript(wide(), "script-wide"), beforeScript(switchedOff, "script-off")]
    const reads = [hookAfter(checked(), "read-checked", 9), hookAfter(small(), "read-small", 9)]
    const [script, scriptOff, readChecked, read] = time([...scripts, ...reads], 10, 20)
    ratio("Before a script, 100,000 files and no check, against 100 with `checks` off", script, scriptOff, 1.2)
    ratio("A read among 50,000 files under a check, against 100 under none", readChecked, read, 1.2)
  },

  shell() {
    const root = sources()
    const file = "packages/package1/src/part0/file1.ts"
    const { send, start, timed } = session(root, "shell")
    start()
    send(BEFORE_SCRIPT)
    appendFileSync(join(root, file), "debugger\n")
    expectIn(send(AFTER_SCRIPT) + send(BATCH_ENDS), file)
    git(root, "restore", file)

    const steps = [shellLine(timed(BEFORE_SCRIPT)), `echo 'work()' >>${join(root, file)}`, shellLine(timed(AFTER_SCRIPT))]
    const call = { command: `sh ${write(join(scratch, "shell-call.sh"), steps.join("\n"))}` }
    const forget = [`rm -rf ${env.HOME}/.local/state/inforce ${env.HOME}/.cache/inforce`, shellLine(timed({ hook_event_name: "SessionStart", source: "startup" }))]
    const first = { ...call, prepare: `sh -e ${write(join(scratch, "shell-forget.sh"), forget.join("\n"))}` }
    const [later, earliest, status] = time([call, first, { command: "git status", cwd: root }], 7, 10, "cpu")
    ratio("A shell call among 5,000 files under ten `forbid` rules, against one `git status`: CPU", later, status, 2)
    ratio("The first such call in a checkout: CPU", earliest, status, 4)
  },

  syntax: () => syntax({ inforce, scratch, env, write, git, session, time, ratio, row }),

  snapshot() {
    const root = checked()
    const file = join(root, "src/area1/file0.ts")
    const { send, start, timed } = session(root, "snapshot")
    start()
    // On a slow machine the first snapshots run out of time, and each goes on from the last.
    let calls = 0
    let said = ""
    while (!said.includes("src/area1/file0.ts") && calls < 30) {
      calls++
      send(BEFORE_SCRIPT)
      appendFileSync(file, `console.log(${calls})\n`)
      said = send(AFTER_SCRIPT) + send(BATCH_ENDS)
    }
    expectIn(said, "src/area1/file0.ts")

    const before = timed(BEFORE_SCRIPT)
    const call = write(join(scratch, "call.sh"), [shellLine(before), `echo 'work()' >>${file}`, shellLine(timed(AFTER_SCRIPT))].join("\n"))
    const [both, status] = time([{ command: `sh ${call}` }, { command: "git status", cwd: root }], 6, 5)
    ratio("Snapshots of 50,000 files, before and after a script, against one `git status`", both, status, 2.5)
    row("Calls until the first whole snapshot of them", calls, null, "")
    row("A snapshot's peak memory in MB", memory(before), null, "")
  },

  verify() {
    const root = documented()
    appendFileSync(join(root, "src/area1/file0.ts"), "work()\n")
    // Otherwise git would read the files again that were written in the same second as its index.
    execFileSync("sleep", ["2"])
    git(root, "status")
    const report = JSON.parse(execFileSync(inforce, ["-C", root, "verify", "--json"], { env }).toString())
    if (report.files !== 1) throw new Error("`verify` does not judge the changed file")
    const [verify, diff] = time([{ command: `${inforce} verify`, cwd: root }, { command: "git diff HEAD", cwd: root }], 6, 5)
    ratio("`verify`, one changed file among 100,000, against `git diff HEAD`", verify, diff, 2)
    row("Objects that it fetches in a sparse, partial clone of them", fetchedByVerify(root), 0, "")
  },

  replay: () => replay({ inforce, scratch, env, time, ratio }),

  fleet: () => fleet({ inforce, scratch, time, ratio }),

  rulesync() {
    // The same rules in rulesync's own format, generated for one tool.
    const generated = join(scratch, "rulesync")
    for (let n = 0; n < 1000; n++) {
      const front = n === 0 ? "root: true" : `description: Area ${n}\nglobs: ["${n % 50 === 0 ? "**/*" : `src/area${n}/**/*.{ts,tsx}`}"]`
      write(join(generated, `.rulesync/rules/rule${n}.md`), `---\ntargets: ["*"]\n${front}\n---\n${body(n)}`)
    }
    const theirs = { command: `${options.rulesync} generate --targets cursor --features rules`, cwd: generated }
    const [check, generate] = time([{ command: `${inforce} -C ${medium()} check` }, theirs], 2, 3)
    ratio("`check`, 1,000 rules, against `rulesync generate`", check, generate, 1 / 20)
  },

  commands() {
    for (const words of ["list", "search migrations topic7", "check"]) {
      const [few, many] = [medium(), large()].map((root) => ({ command: `${inforce} -C ${root} ${words}` }))
      const [slow, fast] = time([many, few], 5, 5)
      const name = `\`${words.split(" ")[0]}\`, 10,000 rules against 1,000`
      ratio(`${name}: time`, slow, fast, 12)
      const [most, least] = [memory(many), memory(few)]
      row(`${name}: memory`, most / least, 12, `${most.toFixed(0)} MB / ${least.toFixed(0)} MB`)
    }
  },

  report() {
    const [many, few] = time([reportOf("busy", 5000), reportOf("quiet", 500)], 5, 3)
    ratio("`report`, 5,000 sessions against 500", many, few, 12)
  },
}

const chosen = options.only ? options.only.split(",") : Object.keys(groups)
const unknown = chosen.find((name) => !Object.hasOwn(groups, name))
if (unknown !== undefined) {
  console.error(`error: there is no group \`${unknown}\`; the groups are ${Object.keys(groups).join(", ")}`)
  process.exit(2)
}
if (options.against && !chosen.includes("against")) chosen.push("against")

mkdirSync(env.HOME)
console.log("| Work | Measured | Limit | Medians |\n|---|---|---|---|")
for (const name of chosen) groups[name]()
