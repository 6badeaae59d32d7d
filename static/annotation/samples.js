// The editor's preview and the ethics pack show screens on which only an own display runs.

import { startDisplays } from "./displays.js";

startDisplays(document, { tellsWhy: true });
