import type { Feature } from "../feature.js";
import { scheduleTools } from "./tools.js";

export const schedules: Feature = (context) => ({ tools: scheduleTools(context) });
