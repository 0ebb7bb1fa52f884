#!/usr/bin/env node
import { VERSION } from "../../core/version.js";

process.stdout.write(`${VERSION}\n`);
