# Installers for the desktop app: see docs/package.md.
appId: dev.vibex-remote.desktop
productName: Vibex Remote
artifactName: vibex-remote-${version}-${os}-${arch}.${ext}
directories:
  output: release
extraMetadata:
  main: dist/desktop/electron/main.js
files:
  - dist
  - LICENSE
  - THIRD-PARTY-NOTICES.md
  - "!dist/{stamp.json,types,library}"
# The add-ons run on hosts, never in Electron, and the packer reads them as plain files.
npmRebuild: false
asar: false
# The app has no npm with which to fetch another platform's ripgrep. Node finds these one folder above the app.
extraResources:
  - from: node_modules/@vscode
    to: node_modules/@vscode
    filter: ["ripgrep-{linux,darwin}-{x64,arm64}/**"]
electronFuses:
  # The packer runs as a child of the app.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  resetAdHocDarwinSignature: true
publish: null
win:
  target: { target: nsis, arch: [x64, arm64] }
mac:
  category: public.app-category.developer-tools
  target: { target: dmg, arch: [x64, arm64] }
linux:
  category: Development
  target: { target: AppImage, arch: [x64, arm64] }
