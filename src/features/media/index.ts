export { installCommand } from "./programs.js";
