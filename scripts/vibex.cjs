#!/usr/bin/env node
// The package's bin.
require("./launcher/launch.cjs").launchCli(process.argv.slice(2));
