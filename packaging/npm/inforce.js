#!/usr/bin/env node
// Starts the native program, which comes in a package of its own for each platform.
// Hooks never pass through here: `inforce install` knows this file by its name, and registers the program.
"use strict"

const { spawn } = require("node:child_process")
const { readFileSync } = require("node:fs")
const { constants } = require("node:os")
const { dirname, join } = require("node:path")
const { isatty } = require("node:tty")

/**
 * @param {string} message
 * @param {string} help
 * @returns {never}
 */
function fail(message, help) {
  console.error(`error: ${message}\nhelp: ${help}`)
  process.exit(2)
}

/** @param {string} file */
function readManifest(file) {
  return JSON.parse(readFileSync(file, "utf8"))
}

function findProgram() {
  const own = readManifest(join(__dirname, "../package.json"))
  // Windows on Arm runs x64 programs.
  const cpu = process.platform === "win32" && process.arch === "arm64" ? "x64" : process.arch
  const name = `inforce-${process.platform}-${cpu}`
  if (!(name in own.optionalDependencies)) {
    fail(`inforce has no package for ${process.platform} on ${cpu}`, "build it from its sources with cargo")
  }
  let manifest
  try {
    manifest = require.resolve(`${name}/package.json`)
  } catch {
    fail(
      `the package ${name}, which holds the program, is not installed`,
      "install inforce again with its optional dependencies; on a Linux without glibc, build it with cargo",
    )
  }
  const { version } = readManifest(manifest)
  if (version !== own.version) {
    fail(`inforce is at ${own.version}, but ${name} is at ${version}`, "install both at the same version")
  }
  return join(dirname(manifest), "bin", process.platform === "win32" ? "inforce.exe" : "inforce")
}

const program = findProgram()

// A terminal sends Ctrl-C to the program too, and a second one would end the host under `inforce run`.
const isInTerminal = [0, 1, 2].some(isatty)
for (const signal of /** @type {const} */ (["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"])) {
  const hasReachedIt = isInTerminal && (signal === "SIGINT" || signal === "SIGQUIT")
  process.on(signal, () => {
    if (!hasReachedIt) child.kill(signal)
  })
}

// The handlers come first. Otherwise an early signal would end us and leave the program running.
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" })
child.on("error", (cause) => fail(`cannot start ${program}: ${cause.message}`, "install inforce again"))
child.on("exit", (code, signal) => {
  if (signal === null) process.exit(code)
  // End as the program did. The code is for a signal that Node.js ignores.
  process.exitCode = 128 + constants.signals[signal]
  process.removeAllListeners(signal)
  process.kill(process.pid, signal)
})
