export { planOf } from "./todo.js";
