import { lacking } from "./lacking.js";

export const transcribe = lacking("transcribe");
