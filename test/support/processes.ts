import { execa } from "execa";

/** Whether a process of this machine is running. One that has ended and waits to be reaped is not. */
export async function isRunning(pid: number): Promise<boolean> {
  const { stdout, exitCode } = await execa("ps", ["-o", "stat=", "-p", String(pid)], { reject: false });
  return exitCode === 0 && !stdout.trim().startsWith("Z");
}

/** The processes of this machine whose command line names a folder. */
export async function processesUsing(folder: string): Promise<{ pid: number; command: string }[]> {
  const { stdout } = await execa("ps", ["-A", "-ww", "-o", "pid=,args="], { lines: true });
  return stdout.filter((line) => line.includes(folder)).map((line) => ({ pid: Number.parseInt(line), command: line }));
}
