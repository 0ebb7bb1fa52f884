import { mediaTools } from "../../tools/media/index.js";
import type { FeatureMaker } from "../types.js";

export const media: FeatureMaker = ({ host }) => ({ tools: mediaTools.map((make) => make(host)) });
