import { printable } from "#node-common/printable.ts";
import { VibexError } from "#protocol/errors.ts";
import type { LinkOptions } from "../../link.ts";
import { Answers, hungUpDuringQuestion } from "../answers.ts";
import { LoginClock } from "../login-clock.ts";
import type { Settings } from "../settings.ts";
import { type AskpassHandler, openAskpass } from "./askpass.ts";
import { loginFailure, withoutVerboseLines } from "./failures.ts";
import { Questions } from "./questions.ts";
import { SshProcess } from "./ssh-process.ts";
import { sshPrefixesPrompts } from "./version.ts";

/** How long to hold back a message from ssh. If ssh exits meanwhile, the message goes in the error instead. */
const NOTICE_DELAY_MS = 200;

/** Runs `ssh … sh`, and resolves once it has logged in or has opened a session through a ControlMaster. */
export async function logIn(args: readonly string[], settings: Settings, options: LinkOptions): Promise<SshProcess> {
  const failed = Promise.withResolvers<never>();
  const finished = new AbortController();
  const answers = new Answers(options);
  const questions = new Questions(settings, options, answers);
  let asking = 0;
  let noticeTimer: NodeJS.Timeout | undefined;

  const showMessages = () => {
    const text = printable(ssh.takeMessages()).trimEnd();
    if (!text) return;
    clock.awaitApproval();
    if (!settings.isQuiet) options.prompter.notice(text);
  };
  const answer: AskpassHandler = async (prompt, hint) => {
    showMessages();
    clock.awaitApproval();
    if (hint === "none") {
      options.prompter.notice(printable(prompt));
      return "";
    }
    asking++;
    try {
      return await clock.pauseDuring(() => questions.answer(prompt, hint, finished.signal));
    } catch (error) {
      failed.reject(error);
      // ssh would treat a failed askpass as an empty password and send it, so do not reply until ssh has been killed.
      await ssh.exited;
      throw error;
    } finally {
      asking--;
    }
  };
  using askpass = await openAskpass(answer, { prefixesPrompts: await sshPrefixesPrompts(settings) });
  if (options.signal?.aborted) throw new VibexError("cancelled");

  using clock = new LoginClock(settings, (seconds) => {
    const detail = printable(withoutVerboseLines(ssh.log)).trim();
    failed.reject(new VibexError("host_unreachable", `${settings.alias} did not answer for ${seconds} s.`, { detail }));
  });
  // ssh enforces ConnectTimeout itself, so start with the longer timeout.
  clock.progressed();
  const ssh = new SshProcess(askpass.env ? args : ["-o", "batchmode=yes", ...args], settings, {
    env: askpass.env,
    reconnecting: options.reconnecting,
    onOutput() {
      clearTimeout(noticeTimer);
      noticeTimer = setTimeout(showMessages, NOTICE_DELAY_MS);
    },
  });
  options.signal?.addEventListener("abort", () => failed.reject(new VibexError("cancelled")), {
    signal: finished.signal,
  });
  void ssh.exited.then(() => {
    const failure = loginFailure(withoutVerboseLines(ssh.log), settings, options.reconnecting);
    if (failure.code === "login_refused") failed.reject(questions.skippedKeyError ?? failure);
    else failed.reject(asking > 0 ? hungUpDuringQuestion(settings.alias) : failure);
  });

  try {
    await Promise.race([ssh.loggedIn, failed.promise]);
    showMessages();
    answers.settle();
    return ssh;
  } catch (error) {
    answers.settle(error);
    ssh.kill();
    await ssh.exited;
    throw error;
  } finally {
    clearTimeout(noticeTimer);
    finished.abort();
  }
}
