import type { Language } from "./settings.ts";

const en = {
  errorCode: "Error code",
  noDistros: "There are no installed distributions.",
  noneRunning: "There are no running distributions.",
  notFound: "No distribution has that name.",
  userNotFound: "The user was not found.",
  failed: "The operation could not be completed.",
  usage: "Invalid command line argument.",
  notInstalled: "The Windows Subsystem for Linux is not installed. Press any key to install it.",
  warning: "A proxy configuration was detected but not mirrored.",
  listHeader: "Distributions:",
  defaultSuffix: "(Default)",
  table: ["NAME", "STATE", "VERSION", "Running", "Stopped"],
};

/** In the manner of wsl.exe's messages, not their words: the product must depend on none of them. */
export const messages: Record<Language, typeof en> = {
  en,
  de: {
    errorCode: "Fehlercode",
    noDistros: "Es sind keine Distributionen installiert.",
    noneRunning: "Es werden keine Distributionen ausgeführt.",
    notFound: "Es gibt keine Distribution mit diesem Namen.",
    userNotFound: "Der Benutzer wurde nicht gefunden.",
    failed: "Der Vorgang konnte nicht ausgeführt werden.",
    usage: "Ungültiges Befehlszeilenargument.",
    notInstalled: "Das Windows-Subsystem für Linux ist nicht installiert. Drücken Sie eine Taste.",
    warning: "Eine Proxykonfiguration wurde erkannt, aber nicht übernommen.",
    listHeader: "Distributionen:",
    defaultSuffix: "(Standard)",
    table: ["NAME", "STATUS", "VERSION", "Wird ausgeführt", "Beendet"],
  },
  zh: {
    errorCode: "错误代码",
    noDistros: "没有已安装的分发。",
    noneRunning: "没有正在运行的分发。",
    notFound: "不存在具有此名称的分发。",
    userNotFound: "找不到用户。",
    failed: "无法完成上述操作。",
    usage: "命令行参数无效。",
    notInstalled: "未安装适用于 Linux 的 Windows 子系统。按任意键安装。",
    warning: "检测到代理配置，但未镜像。",
    listHeader: "分发:",
    defaultSuffix: "(默认值)",
    table: ["名称", "状态", "版本", "正在运行", "已停止"],
  },
};
