// Written by scripts/refresh-catalog.mjs from the data of models.dev (MIT), as @earendil-works/pi-ai (MIT) had it
// on 2026-12-21. It is one text, so that loading it parses nothing. A row holds: the name, the window, the output
// limit, what it reads, its thinking levels, and tiers of "tokens above,input,output,cache read,cache write" prices.
export const CATALOG: string = `
anthropic/claude-fable-5 1000000 128000 images low,medium,high,xhigh,max 0,10,50,1,12.5
anthropic/claude-fable-5-1 1000000 128000 images low,medium,high,xhigh,max 0,10,50,0.25,12.5
anthropic/claude-fable-5-2 1000000 128000 images low,medium,high,xhigh,max 0,8,40,0.2,10
anthropic/claude-haiku-4-5 200000 64000 images off,low,medium,high 0,1,5,0.1,1.25
anthropic/claude-haiku-4-5-20251001 200000 64000 images off,low,medium,high 0,1,5,0.1,1.25
anthropic/claude-haiku-5-5 1000000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.5,0.01,0.125 100000,0.5,2.5,0.05,0.625
anthropic/claude-opus-4-5 200000 64000 images off,low,medium,high 0,5,25,0.5,6.25
anthropic/claude-opus-4-5-20251101 200000 64000 images off,low,medium,high 0,5,25,0.5,6.25
anthropic/claude-opus-4-6 1000000 128000 images off,low,medium,high,max 0,5,25,0.5,6.25
anthropic/claude-opus-4-7 1000000 128000 images off,low,medium,high,xhigh,max 0,5,25,0.5,6.25
anthropic/claude-opus-4-8 1000000 128000 images off,low,medium,high,xhigh,max 0,5,25,0.5,6.25
anthropic/claude-opus-5 1000000 128000 images off,low,medium,high,xhigh,max 0,5,25,0.5,6.25
anthropic/claude-opus-5-5 1000000 128000 images low,medium,high,xhigh,max 0,4,20,0.2,5
anthropic/claude-opus-5-6 1000000 128000 images low,medium,high,xhigh,max 0,4,20,0.2,5
anthropic/claude-sonnet-4-6 1000000 128000 images off,low,medium,high,max 0,3,15,0.3,3.75
anthropic/claude-sonnet-5 1000000 128000 images off,low,medium,high,xhigh,max 0,2,10,0.2,2.5
anthropic/claude-sonnet-5-5 1000000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5
anthropic/claude-sonnet-5-6 1000000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5
azure/chat-latest 400000 128000 images off,low,medium,high 0,5,30,0.5,0
azure/deepseek-v4-pro 1000000 384000 text off,low,medium,high 0,1.925,3.828,0.165,0
azure/gpt-4.1 1047576 32768 images - 0,2,8,0.5,0
azure/gpt-4.1-mini 1047576 32768 images - 0,0.4,1.6,0.1,0
azure/gpt-4o 128000 16384 images - 0,2.5,10,1.25,0
azure/gpt-4o-2024-08-06 128000 16384 images - 0,2.5,10,1.25,0
azure/gpt-4o-2024-11-20 128000 16384 images - 0,2.5,10,1.25,0
azure/gpt-4o-mini 128000 16384 images - 0,0.15,0.6,0.075,0
azure/gpt-5.1 400000 128000 images low,medium,high 0,1.25,10,0.125,0
azure/gpt-5.2 400000 128000 images low,medium,high,xhigh 0,1.75,14,0.175,0
azure/gpt-5.2-pro 400000 128000 images low,medium,high,xhigh 0,21,168,0,0
azure/gpt-5.3-codex 400000 128000 images low,medium,high,xhigh 0,1.75,14,0.175,0
azure/gpt-5.4 1050000 128000 images low,medium,high,xhigh 0,2.5,15,0.25,0 272000,5,22.5,0.5,0
azure/gpt-5.4-mini 400000 128000 images low,medium,high,xhigh 0,0.75,4.5,0.075,0
azure/gpt-5.4-nano 400000 128000 images low,medium,high,xhigh 0,0.2,1.25,0.02,0
azure/gpt-5.4-pro 1050000 128000 images low,medium,high,xhigh 0,30,180,0,0 272000,60,270,0,0
azure/gpt-5.5 1050000 128000 images low,medium,high,xhigh 0,5,30,0.5,0 272000,10,45,1,0
azure/gpt-5.5-pro 1050000 128000 images medium,high,xhigh 0,30,180,0,0 272000,60,270,0,0
azure/gpt-5.6-cyber 400000 128000 images low,medium,high,xhigh,max 0,12.5,75,1.25,15.625
azure/gpt-5.6-luna 1050000 128000 images low,medium,high,xhigh,max 0,0.2,1.2,0.02,0.25 272000,0.4,1.8,0.04,0.5
azure/gpt-5.6-sol 1050000 128000 images low,medium,high,xhigh,max 0,4,20,0.4,5 272000,8,30,0.8,10
azure/gpt-5.6-terra 1050000 128000 images low,medium,high,xhigh,max 0,2,12,0.2,2.5 272000,4,18,0.4,5
azure/gpt-6-astra 1050000 128000 images low,medium,high,xhigh,max 0,10,50,1,12.5 272000,20,75,2,25
azure/gpt-6-astra-healthcare 1050000 128000 images off,low,medium,high,xhigh,max 0,10,50,1,0 272000,20,75,2,0
azure/gpt-6-cyber 1050000 128000 images off,low,medium,high,xhigh,max 0,20,100,2,25 272000,40,150,4,50
azure/gpt-6-luna 1050000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.5,0.01,0.125 272000,0.2,0.75,0.02,0.25
azure/gpt-6-luna-healthcare 1050000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.5,0.01,0.125 272000,0.2,0.75,0.02,0.25
azure/gpt-6-sol 1050000 128000 images off,low,medium,high,xhigh,max 0,2,10,0.2,2.5 272000,4,15,0.4,5
azure/gpt-6.1-sol 1050000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5 272000,4,15,0.2,5
azure/gpt-6.1-sol-healthcare 1050000 128000 images off,low,medium,high,xhigh,max 0,2,10,0.1,0 272000,4,15,0.2,0
azure/gpt-6.1-terra 1050000 128000 images off,low,medium,high,xhigh,max 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
azure/gpt-6.1-terra-healthcare 1050000 128000 images off,low,medium,high,xhigh,max 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
azure/gpt-6.2-astra 1050000 128000 images low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
azure/gpt-6.2-astra-healthcare 1050000 128000 images off,low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
azure/gpt-6.2-sol 1050000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5 272000,4,15,0.2,5
azure/gpt-6.2-sol-healthcare 1050000 128000 images off,low,medium,high,xhigh,max 0,2,10,0.1,2.5 272000,4,15,0.2,5
azure/gpt-6.3-astra 272000 128000 images low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
azure/gpt-6.3-astra-healthcare 1050000 128000 images off,low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
azure/gpt-daybreak-blue-latest 1050000 128000 images off,low,medium,high 0,5,30,0.5,6.25 272000,10,45,1,12.5
azure/gpt-daybreak-red-latest 400000 128000 images off,low,medium,high 0,12.5,75,1.25,15.625
bedrock/amazon.nova-2-lite-v1:0 1000000 65535 images off,low,medium,high 0,0.33,2.75,0.0825,0
bedrock/amazon.nova-lite-v1:0 300000 10000 images - 0,0.06,0.24,0.015,0
bedrock/amazon.nova-micro-v1:0 128000 10000 text - 0,0.035,0.14,0.00875,0
bedrock/amazon.nova-pro-v1:0 300000 10000 images - 0,0.8,3.2,0.2,0
bedrock/anthropic.claude-fable-5 1000000 128000 images low,medium,high,xhigh,max 0,11,55,1.1,13.75
bedrock/anthropic.claude-fable-5-1 1000000 128000 images low,medium,high,xhigh,max 0,11,55,0.275,13.75
bedrock/anthropic.claude-fable-5-2 1000000 128000 images low,medium,high,xhigh,max 0,8.8,44,0.22,11
bedrock/anthropic.claude-haiku-4-5-20251001-v1:0 200000 64000 images off,low,medium,high 0,1.1,5.5,0.11,1.375
bedrock/anthropic.claude-haiku-5-5 1000000 128000 images off,low,medium,high,xhigh,max 0,0.11,0.55,0.011,0.1375 100000,0.55,2.75,0.055,0.6875
bedrock/anthropic.claude-opus-4-1-20250805-v1:0 200000 32000 images off,low,medium,high 0,15,75,1.5,18.75
bedrock/anthropic.claude-opus-4-5-20251101-v1:0 200000 64000 images off,low,medium,high 0,5.5,27.5,0.55,6.875
bedrock/anthropic.claude-opus-4-6-v1 1000000 128000 images off,low,medium,high,max 0,5.5,27.5,0.55,6.875
bedrock/anthropic.claude-opus-4-7 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/anthropic.claude-opus-4-8 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/anthropic.claude-opus-5-5 1000000 128000 images low,medium,high,xhigh,max 0,4.4,22,0.22,5.5
bedrock/anthropic.claude-sonnet-4-5-20250929-v1:0 200000 64000 images off,low,medium,high 0,3.3,16.5,0.33,4.125
bedrock/anthropic.claude-sonnet-4-6 1000000 128000 images off,low,medium,high,max 0,3.3,16.5,0.33,4.125
bedrock/anthropic.claude-sonnet-5 1000000 128000 images off,low,medium,high,xhigh,max 0,2.2,11,0.22,2.75
bedrock/anthropic.claude-sonnet-5-5 1000000 128000 images low,medium,high,xhigh,max 0,2.2,11,0.11,2.75
bedrock/apac.amazon.nova-lite-v1:0 300000 10000 images - 0,0.063,0.252,0.01575,0.063
bedrock/apac.amazon.nova-micro-v1:0 128000 10000 text - 0,0.037,0.148,0.00925,0.037
bedrock/apac.amazon.nova-pro-v1:0 300000 10000 images - 0,0.84,3.36,0.21,0.84
bedrock/au.anthropic.claude-haiku-4-5-20251001-v1:0 200000 64000 images off,low,medium,high 0,1.1,5.5,0.11,1.375
bedrock/au.anthropic.claude-haiku-5-5 1000000 128000 images off,low,medium,high,xhigh,max 0,0.11,0.55,0.011,0.1375 100000,0.55,2.75,0.055,0.6875
bedrock/au.anthropic.claude-opus-4-6-v1 1000000 128000 images off,low,medium,high,max 0,5.5,27.5,0.55,6.875
bedrock/au.anthropic.claude-opus-4-7 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/au.anthropic.claude-opus-4-8 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/au.anthropic.claude-opus-5 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/au.anthropic.claude-opus-5-5 1000000 128000 images low,medium,high,xhigh,max 0,4.4,22,0.22,5.5
bedrock/au.anthropic.claude-sonnet-4-5-20250929-v1:0 200000 64000 images off,low,medium,high 0,3.3,16.5,0.33,4.125
bedrock/au.anthropic.claude-sonnet-4-6 1000000 128000 images off,low,medium,high,max 0,3.3,16.5,0.33,4.125
bedrock/au.anthropic.claude-sonnet-5 1000000 128000 images off,low,medium,high,xhigh,max 0,2.2,11,0.22,2.75
bedrock/au.anthropic.claude-sonnet-5-5 1000000 128000 images low,medium,high,xhigh,max 0,2.2,11,0.11,2.75
bedrock/ca.amazon.nova-lite-v1:0 300000 10000 images - 0,0.064,0.256,0.016,0.064
bedrock/ca.anthropic.claude-haiku-5-5 1000000 128000 images off,low,medium,high,xhigh,max 0,0.11,0.55,0.011,0.1375 100000,0.55,2.75,0.055,0.6875
bedrock/ca.anthropic.claude-sonnet-5-5 1000000 128000 images low,medium,high,xhigh,max 0,2.2,11,0.11,2.75
bedrock/deepseek.v3-v1:0 163840 81920 text off,low,medium,high 0,0.58,1.68,0,0
bedrock/deepseek.v3.2 163840 81920 text off,low,medium,high 0,0.62,1.85,0,0
bedrock/eu.amazon.nova-2-lite-v1:0 1000000 65535 images off,low,medium,high 0,0.374,3.157,0.0935,0.374
bedrock/eu.amazon.nova-lite-v1:0 300000 10000 images - 0,0.069,0.276,0.01725,0.069
bedrock/eu.amazon.nova-micro-v1:0 128000 10000 text - 0,0.04,0.16,0.01,0.04
bedrock/eu.amazon.nova-pro-v1:0 300000 10000 images - 0,0.92,3.68,0.23,0.92
bedrock/eu.anthropic.claude-haiku-4-5-20251001-v1:0 200000 64000 images off,low,medium,high 0,1.1,5.5,0.11,1.375
bedrock/eu.anthropic.claude-haiku-5-5 1000000 128000 images off,low,medium,high,xhigh,max 0,0.11,0.55,0.011,0.1375 100000,0.55,2.75,0.055,0.6875
bedrock/eu.anthropic.claude-opus-4-5-20251101-v1:0 200000 64000 images off,low,medium,high 0,5.5,27.5,0.55,6.875
bedrock/eu.anthropic.claude-opus-4-6-v1 1000000 128000 images off,low,medium,high,max 0,5.5,27.5,0.55,6.875
bedrock/eu.anthropic.claude-opus-4-7 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/eu.anthropic.claude-opus-4-8 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/eu.anthropic.claude-opus-5 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/eu.anthropic.claude-opus-5-5 1000000 128000 images low,medium,high,xhigh,max 0,4.4,22,0.22,5.5
bedrock/eu.anthropic.claude-sonnet-4-5-20250929-v1:0 200000 64000 images off,low,medium,high 0,3.3,16.5,0.33,4.125
bedrock/eu.anthropic.claude-sonnet-4-6 1000000 128000 images off,low,medium,high,max 0,3.3,16.5,0.33,4.125
bedrock/eu.anthropic.claude-sonnet-5 1000000 128000 images off,low,medium,high,xhigh,max 0,2.2,11,0.22,2.75
bedrock/eu.anthropic.claude-sonnet-5-5 1000000 128000 images low,medium,high,xhigh,max 0,2.2,11,0.11,2.75
bedrock/eu.mistral.pixtral-large-2502-v1:0 128000 8192 images - 0,2,6,0,0
bedrock/global.amazon.ergo-1.0 1048576 131072 text off,low,medium,high 0,1,3,0.03,1.25
bedrock/global.amazon.nova-2-lite-v1:0 1000000 65535 images off,low,medium,high 0,0.3,2.5,0.075,0
bedrock/global.anthropic.claude-fable-5 1000000 128000 images low,medium,high,xhigh,max 0,10,50,1,12.5
bedrock/global.anthropic.claude-fable-5-1 1000000 128000 images low,medium,high,xhigh,max 0,10,50,0.25,12.5
bedrock/global.anthropic.claude-fable-5-2 1000000 128000 images low,medium,high,xhigh,max 0,8,40,0.2,10
bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0 200000 64000 images off,low,medium,high 0,1,5,0.1,1.25
bedrock/global.anthropic.claude-haiku-5-5 1000000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.5,0.01,0.125 100000,0.5,2.5,0.05,0.625
bedrock/global.anthropic.claude-opus-4-5-20251101-v1:0 200000 64000 images off,low,medium,high 0,5,25,0.5,6.25
bedrock/global.anthropic.claude-opus-4-6-v1 1000000 128000 images off,low,medium,high,max 0,5,25,0.5,6.25
bedrock/global.anthropic.claude-opus-4-7 1000000 128000 images off,low,medium,high,xhigh,max 0,5,25,0.5,6.25
bedrock/global.anthropic.claude-opus-4-8 1000000 128000 images off,low,medium,high,xhigh,max 0,5,25,0.5,6.25
bedrock/global.anthropic.claude-opus-5 1000000 128000 images off,low,medium,high,xhigh,max 0,5,25,0.5,6.25
bedrock/global.anthropic.claude-opus-5-5 1000000 128000 images low,medium,high,xhigh,max 0,4,20,0.2,5
bedrock/global.anthropic.claude-sonnet-4-5-20250929-v1:0 200000 64000 images off,low,medium,high 0,3,15,0.3,3.75
bedrock/global.anthropic.claude-sonnet-4-6 1000000 128000 images off,low,medium,high,max 0,3,15,0.3,3.75
bedrock/global.anthropic.claude-sonnet-5 1000000 128000 images off,low,medium,high,xhigh,max 0,2,10,0.2,2.5
bedrock/global.anthropic.claude-sonnet-5-5 1000000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5
bedrock/global.moonshotai.kimi-k3 1048576 128000 images off,low,medium,high 0,3,15,0.3,3.75
bedrock/global.moonshotai.kimi-k3.1 1048576 1048576 images off,low,medium,high,xhigh,max 0,4,20,0.2,5
bedrock/global.openai.gpt-5.6-luna 1050000 128000 images off,low,medium,high,xhigh 0,0.2,1.2,0.02,0.25 272000,0.4,1.8,0.04,0.5
bedrock/global.openai.gpt-5.6-sol 1050000 128000 images off,low,medium,high,xhigh 0,5,30,0.5,6.25 272000,10,45,1,12.5
bedrock/global.openai.gpt-5.6-terra 1050000 128000 images off,low,medium,high,xhigh 0,2,12,0.2,2.5 272000,4,18,0.4,5
bedrock/global.openai.gpt-6-astra 1050000 128000 images off,low,medium,high,xhigh 0,10,50,1,12.5 272000,20,75,2,25
bedrock/global.openai.gpt-6-luna 1050000 128000 images off,low,medium,high,xhigh 0,0.1,0.5,0.01,0.125 272000,0.2,0.75,0.02,0.25
bedrock/global.openai.gpt-6-sol 1050000 128000 images off,low,medium,high,xhigh 0,2,10,0.2,2.5 272000,4,15,0.4,5
bedrock/global.openai.gpt-6.1-sol 1050000 128000 images off,low,medium,high,xhigh 0,2,10,0.1,2.5 272000,4,15,0.2,5
bedrock/global.openai.gpt-6.1-terra 1050000 128000 images off,low,medium,high,xhigh 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
bedrock/global.openai.gpt-6.2-astra 1050000 128000 images off,low,medium,high,xhigh 0,8,40,0.4,10 272000,16,60,0.8,20
bedrock/global.openai.gpt-6.2-sol 1050000 128000 images off,low,medium,high,xhigh 0,2,10,0.1,2.5 272000,4,15,0.2,5
bedrock/global.openai.gpt-6.3-astra 1050000 128000 images off,low,medium,high,xhigh 0,8,40,0.4,10 272000,16,60,0.8,20
bedrock/global.xai.grok-4.6 500000 500000 images off,low,medium,high 0,2,6,0.5,0
bedrock/global.xai.grok-4.7 524288 524288 images off,low,medium,high 0,2,6,0.5,0
bedrock/global.zai.glm-5.3 1000000 128000 text low,medium,high,xhigh,max 0,1.68,5.28,0.312,2.1
bedrock/global.zai.glm-5.4 1000000 131072 images off,low,medium,high 0,1.4,4.4,0.26,1.75
bedrock/google.gemma-4-26b-a4b 262144 32768 images off,low,medium,high 0,0.13,0.4,0,0
bedrock/google.gemma-4-31b 262144 32768 images off,low,medium,high 0,0.14,0.4,0,0
bedrock/google.gemma-4-e2b 131072 8192 images off,low,medium,high 0,0.04,0.08,0,0
bedrock/in.anthropic.claude-haiku-4-5-20251001-v1:0 200000 64000 images off,low,medium,high 0,1.1,5.5,0.11,1.375
bedrock/in.anthropic.claude-haiku-5-5 1000000 128000 images off,low,medium,high,xhigh,max 0,0.11,0.55,0.011,0.1375 100000,0.55,2.75,0.055,0.6875
bedrock/in.anthropic.claude-opus-5 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/in.anthropic.claude-sonnet-5 1000000 128000 images off,low,medium,high,xhigh,max 0,2.2,11,0.22,2.75
bedrock/in.moonshotai.kimi-k3 1048576 128000 images off,low,medium,high 0,3.3,16.5,0.33,4.125
bedrock/in.moonshotai.kimi-k3.1 1048576 1048576 images off,low,medium,high,xhigh,max 0,4.4,22,0.22,5.5
bedrock/in.openai.gpt-5.6-luna 1050000 128000 images off,low,medium,high,xhigh 0,0.22,1.32,0.022,0.275 272000,0.44,1.98,0.044,0.55
bedrock/in.openai.gpt-5.6-terra 1050000 128000 images off,low,medium,high,xhigh 0,2.2,13.2,0.22,2.75 272000,4.4,19.8,0.44,5.5
bedrock/jp.amazon.nova-2-lite-v1:0 1000000 65535 images off,low,medium,high 0,0.396,3.311,0.099,0.396
bedrock/jp.anthropic.claude-haiku-4-5-20251001-v1:0 200000 64000 images off,low,medium,high 0,1.1,5.5,0.11,1.375
bedrock/jp.anthropic.claude-haiku-5-5 1000000 128000 images off,low,medium,high,xhigh,max 0,0.11,0.55,0.011,0.1375 100000,0.55,2.75,0.055,0.6875
bedrock/jp.anthropic.claude-opus-4-7 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/jp.anthropic.claude-opus-4-8 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/jp.anthropic.claude-opus-5-5 1000000 128000 images low,medium,high,xhigh,max 0,4.4,22,0.22,5.5
bedrock/jp.anthropic.claude-sonnet-4-5-20250929-v1:0 200000 64000 images off,low,medium,high 0,3.3,16.5,0.33,4.125
bedrock/jp.anthropic.claude-sonnet-4-6 1000000 128000 images off,low,medium,high,max 0,3.3,16.5,0.33,4.125
bedrock/jp.anthropic.claude-sonnet-5-5 1000000 128000 images low,medium,high,xhigh,max 0,2.2,11,0.11,2.75
bedrock/meta.llama3-1-70b-instruct-v1:0 128000 4096 text - 0,0.72,0.72,0,0
bedrock/meta.llama3-1-8b-instruct-v1:0 128000 4096 text - 0,0.22,0.22,0,0
bedrock/meta.llama3-3-70b-instruct-v1:0 128000 4096 text - 0,0.72,0.72,0,0
bedrock/meta.llama4-maverick-17b-instruct-v1:0 1000000 8192 images - 0,0.24,0.97,0,0
bedrock/meta.llama4-scout-17b-instruct-v1:0 10000000 8192 images - 0,0.17,0.66,0,0
bedrock/minimax.minimax-m2 204608 128000 text off,low,medium,high 0,0.3,1.2,0,0
bedrock/minimax.minimax-m2.1 196608 131072 text off,low,medium,high 0,0.3,1.2,0,0
bedrock/minimax.minimax-m2.5 196608 98304 text off,low,medium,high 0,0.3,1.2,0,0
bedrock/mistral.devstral-2-123b 262144 8192 text - 0,0.4,2,0,0
bedrock/mistral.magistral-small-2509 128000 40000 images off,low,medium,high 0,0.5,1.5,0,0
bedrock/mistral.ministral-3-14b-instruct 128000 4096 images - 0,0.2,0.2,0,0
bedrock/mistral.ministral-3-3b-instruct 256000 8192 images - 0,0.1,0.1,0,0
bedrock/mistral.ministral-3-8b-instruct 128000 4096 images - 0,0.15,0.15,0,0
bedrock/mistral.mistral-large-3-675b-instruct 262144 8192 images - 0,0.5,1.5,0,0
bedrock/mistral.pixtral-large-2502-v1:0 128000 8192 images - 0,2,6,0,0
bedrock/mistral.voxtral-mini-3b-2507 32768 4096 text - 0,0.04,0.04,0,0
bedrock/mistral.voxtral-small-24b-2507 32768 8192 text - 0,0.1,0.3,0,0
bedrock/moonshot.kimi-k2-thinking 262144 16000 text off,low,medium,high 0,0.6,2.5,0,0
bedrock/moonshotai.kimi-k2.5 262144 16384 images off,low,medium,high 0,0.6,3,0,0
bedrock/nvidia.nemotron-nano-12b-v2 131072 8192 images - 0,0.2,0.6,0,0
bedrock/nvidia.nemotron-nano-3-30b 262144 8192 text off,low,medium,high 0,0.06,0.24,0,0
bedrock/nvidia.nemotron-nano-9b-v2 131072 8192 text - 0,0.06,0.23,0,0
bedrock/nvidia.nemotron-super-3-120b 262144 131072 text off,low,medium,high 0,0.15,0.65,0,0
bedrock/openai.gpt-5.4 1050000 128000 images off,low,medium,high,xhigh 0,2.75,16.5,0.275,0 272000,5.5,24.75,0.55,0
bedrock/openai.gpt-5.5 1050000 128000 images off,low,medium,high,xhigh 0,5.5,33,0.55,0 272000,11,49.5,1.1,0
bedrock/openai.gpt-5.6-luna 1050000 128000 images off,low,medium,high,xhigh 0,0.22,1.32,0.022,0.275 272000,0.44,1.98,0.044,0.55
bedrock/openai.gpt-5.6-sol 1050000 128000 images off,low,medium,high,xhigh 0,5.5,33,0.55,6.875 272000,11,49.5,1.1,13.75
bedrock/openai.gpt-5.6-terra 1050000 128000 images off,low,medium,high,xhigh 0,2.2,13.2,0.22,2.75 272000,4.4,19.8,0.44,5.5
bedrock/openai.gpt-6-astra 1050000 128000 images off,low,medium,high,xhigh 0,11,55,1.1,13.75 272000,22,82.5,2.2,27.5
bedrock/openai.gpt-6-luna 1050000 128000 images off,low,medium,high,xhigh 0,0.11,0.55,0.011,0.1375 272000,0.22,0.825,0.022,0.275
bedrock/openai.gpt-6-sol 1050000 128000 images off,low,medium,high,xhigh 0,2.2,11,0.22,2.75 272000,4.4,16.5,0.44,5.5
bedrock/openai.gpt-6.1-sol 1050000 128000 images off,low,medium,high,xhigh 0,2.2,11,0.11,2.75 272000,4.4,16.5,0.22,5.5
bedrock/openai.gpt-6.1-terra 1050000 128000 images off,low,medium,high,xhigh 0,1.1,5.5,0.055,1.375 272000,2.2,8.25,0.11,2.75
bedrock/openai.gpt-6.2-astra 1050000 128000 images off,low,medium,high,xhigh 0,8.8,44,0.44,11 272000,17.6,66,0.88,22
bedrock/openai.gpt-6.2-sol 1050000 128000 images off,low,medium,high,xhigh 0,2.2,11,0.11,2.75 272000,4.4,16.5,0.22,5.5
bedrock/openai.gpt-6.3-astra 1050000 128000 images off,low,medium,high,xhigh 0,8.8,44,0.44,11 272000,17.6,66,0.88,22
bedrock/openai.gpt-oss-120b 131072 131072 text off,low,medium,high 0,0.15,0.6,0,0
bedrock/openai.gpt-oss-120b-1:0 131072 128000 text off,low,medium,high 0,0.15,0.6,0,0
bedrock/openai.gpt-oss-20b 131072 131072 text off,low,medium,high 0,0.07,0.3,0,0
bedrock/openai.gpt-oss-20b-1:0 131072 128000 text off,low,medium,high 0,0.07,0.3,0,0
bedrock/openai.gpt-oss-safeguard-120b 128000 16384 text off,low,medium,high 0,0.15,0.6,0,0
bedrock/openai.gpt-oss-safeguard-20b 128000 16384 text off,low,medium,high 0,0.07,0.2,0,0
bedrock/qwen.qwen3-235b-a22b-2507-v1:0 262144 131072 text - 0,0.22,0.88,0,0
bedrock/qwen.qwen3-32b-v1:0 32768 16384 text off,low,medium,high 0,0.15,0.6,0,0
bedrock/qwen.qwen3-coder-30b-a3b-v1:0 262144 131072 text - 0,0.15,0.6,0,0
bedrock/qwen.qwen3-coder-480b-a35b-v1:0 131072 65536 text - 0,0.45,1.8,0,0
bedrock/qwen.qwen3-coder-next 262144 65536 text - 0,0.5,1.2,0,0
bedrock/qwen.qwen3-next-80b-a3b 262144 262000 text - 0,0.15,1.2,0,0
bedrock/qwen.qwen3-vl-235b-a22b 262144 262000 images - 0,0.53,2.66,0,0
bedrock/us-gov.openai.gpt-oss-120b-1:0 128000 16384 text off,low,medium,high 0,0.18,0.72,0,0
bedrock/us-gov.openai.gpt-oss-20b-1:0 128000 16384 text off,low,medium,high 0,0.084,0.36,0,0
bedrock/us.amazon.ergo-1.0 1048576 131072 text off,low,medium,high 0,1.1,3.3,0.033,1.375
bedrock/us.amazon.nova-2-lite-v1:0 1000000 65535 images off,low,medium,high 0,0.33,2.75,0.0825,0
bedrock/us.amazon.nova-lite-v1:0 300000 10000 images - 0,0.06,0.24,0.015,0
bedrock/us.amazon.nova-micro-v1:0 128000 10000 text - 0,0.035,0.14,0.00875,0
bedrock/us.amazon.nova-pro-v1:0 300000 10000 images - 0,0.8,3.2,0.2,0
bedrock/us.anthropic.claude-fable-5 1000000 128000 images low,medium,high,xhigh,max 0,11,55,1.1,13.75
bedrock/us.anthropic.claude-fable-5-1 1000000 128000 images low,medium,high,xhigh,max 0,11,55,0.275,13.75
bedrock/us.anthropic.claude-fable-5-2 1000000 128000 images low,medium,high,xhigh,max 0,8.8,44,0.22,11
bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0 200000 64000 images off,low,medium,high 0,1.1,5.5,0.11,1.375
bedrock/us.anthropic.claude-haiku-5-5 1000000 128000 images off,low,medium,high,xhigh,max 0,0.11,0.55,0.011,0.1375 100000,0.55,2.75,0.055,0.6875
bedrock/us.anthropic.claude-opus-4-1-20250805-v1:0 200000 32000 images off,low,medium,high 0,15,75,1.5,18.75
bedrock/us.anthropic.claude-opus-4-5-20251101-v1:0 200000 64000 images off,low,medium,high 0,5.5,27.5,0.55,6.875
bedrock/us.anthropic.claude-opus-4-6-v1 1000000 128000 images off,low,medium,high,max 0,5.5,27.5,0.55,6.875
bedrock/us.anthropic.claude-opus-4-7 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/us.anthropic.claude-opus-4-8 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/us.anthropic.claude-opus-5 1000000 128000 images off,low,medium,high,xhigh,max 0,5.5,27.5,0.55,6.875
bedrock/us.anthropic.claude-opus-5-5 1000000 128000 images low,medium,high,xhigh,max 0,4.4,22,0.22,5.5
bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0 200000 64000 images off,low,medium,high 0,3.3,16.5,0.33,4.125
bedrock/us.anthropic.claude-sonnet-4-6 1000000 128000 images off,low,medium,high,max 0,3.3,16.5,0.33,4.125
bedrock/us.anthropic.claude-sonnet-5 1000000 128000 images off,low,medium,high,xhigh,max 0,2.2,11,0.22,2.75
bedrock/us.anthropic.claude-sonnet-5-5 1000000 128000 images low,medium,high,xhigh,max 0,2.2,11,0.11,2.75
bedrock/us.meta.llama3-1-70b-instruct-v1:0 128000 4096 text - 0,0.72,0.72,0,0
bedrock/us.meta.llama3-1-8b-instruct-v1:0 128000 4096 text - 0,0.22,0.22,0,0
bedrock/us.meta.llama3-3-70b-instruct-v1:0 128000 4096 text - 0,0.72,0.72,0,0
bedrock/us.meta.llama4-maverick-17b-instruct-v1:0 1000000 8192 images - 0,0.24,0.97,0,0
bedrock/us.meta.llama4-scout-17b-instruct-v1:0 10000000 8192 images - 0,0.17,0.66,0,0
bedrock/us.mistral.pixtral-large-2502-v1:0 128000 8192 images - 0,2,6,0,0
bedrock/us.moonshotai.kimi-k3 1048576 128000 images off,low,medium,high 0,3.3,16.5,0.33,4.125
bedrock/us.moonshotai.kimi-k3.1 1048576 1048576 images off,low,medium,high,xhigh,max 0,4.4,22,0.22,5.5
bedrock/us.openai.gpt-5.4 1050000 128000 images off,low,medium,high,xhigh 0,2.75,16.5,0.275,0 272000,5.5,24.75,0.55,0
bedrock/us.openai.gpt-5.5 1050000 128000 images off,low,medium,high,xhigh 0,5.5,33,0.55,0 272000,11,49.5,1.1,0
bedrock/us.openai.gpt-5.6-luna 1050000 128000 images off,low,medium,high,xhigh 0,0.22,1.32,0.022,0.275 272000,0.44,1.98,0.044,0.55
bedrock/us.openai.gpt-5.6-sol 1050000 128000 images off,low,medium,high,xhigh 0,5.5,33,0.55,6.875 272000,11,49.5,1.1,13.75
bedrock/us.openai.gpt-5.6-terra 1050000 128000 images off,low,medium,high,xhigh 0,2.2,13.2,0.22,2.75 272000,4.4,19.8,0.44,5.5
bedrock/us.openai.gpt-6-astra 1050000 128000 images off,low,medium,high,xhigh 0,11,55,1.1,13.75 272000,22,82.5,2.2,27.5
bedrock/us.openai.gpt-6-luna 1050000 128000 images off,low,medium,high,xhigh 0,0.11,0.55,0.011,0.1375 272000,0.22,0.825,0.022,0.275
bedrock/us.openai.gpt-6-sol 1050000 128000 images off,low,medium,high,xhigh 0,2.2,11,0.22,2.75 272000,4.4,16.5,0.44,5.5
bedrock/us.openai.gpt-6.1-sol 1050000 128000 images off,low,medium,high,xhigh 0,2.2,11,0.11,2.75 272000,4.4,16.5,0.22,5.5
bedrock/us.openai.gpt-6.1-terra 1050000 128000 images off,low,medium,high,xhigh 0,1.1,5.5,0.055,1.375 272000,2.2,8.25,0.11,2.75
bedrock/us.openai.gpt-6.2-astra 1050000 128000 images off,low,medium,high,xhigh 0,8.8,44,0.44,11 272000,17.6,66,0.88,22
bedrock/us.openai.gpt-6.2-sol 1050000 128000 images off,low,medium,high,xhigh 0,2.2,11,0.11,2.75 272000,4.4,16.5,0.22,5.5
bedrock/us.openai.gpt-6.3-astra 1050000 128000 images off,low,medium,high,xhigh 0,8.8,44,0.44,11 272000,17.6,66,0.88,22
bedrock/us.writer.palmyra-x4-v1:0 122880 8192 text off,low,medium,high 0,2.5,10,0,0
bedrock/us.writer.palmyra-x5-v1:0 1040000 8192 text off,low,medium,high 0,0.6,6,0,0
bedrock/us.xai.grok-4.6 500000 500000 images off,low,medium,high 0,2.2,6.6,0.55,0
bedrock/us.xai.grok-4.7 524288 524288 images off,low,medium,high 0,2.2,6.6,0.55,0
bedrock/us.zai.glm-5.3 1000000 128000 text low,medium,high,xhigh,max 0,1.848,5.808,0.3432,2.31
bedrock/us.zai.glm-5.4 1000000 131072 images off,low,medium,high 0,1.54,4.84,0.286,1.925
bedrock/writer.palmyra-x4-v1:0 122880 8192 text off,low,medium,high 0,2.5,10,0,0
bedrock/writer.palmyra-x5-v1:0 1040000 8192 text off,low,medium,high 0,0.6,6,0,0
bedrock/xai.grok-4.3 1000000 131072 images off,low,medium,high 0,1.25,2.5,0.2,0
bedrock/xai.grok-4.6 500000 500000 images off,low,medium,high 0,2.2,6.6,0.55,0
bedrock/zai.glm-4.7 202752 131072 text off,low,medium,high 0,0.6,2.2,0,0
bedrock/zai.glm-4.7-flash 202752 131072 text off,low,medium,high 0,0.07,0.4,0,0
bedrock/zai.glm-5 202752 131072 text off,low,medium,high 0,1,3.2,0,0
deepseek/deepseek-flash 1000000 384000 images off,low,high,max 0,0.3,1.2,0.006,0
deepseek/deepseek-v4-pro 1000000 384000 text off,high,max 0,1.32,3.96,0.044,0
google/deep-research-max-preview-04-2026 1048576 65536 images off,low,medium,high 0,2,12,0.2,0 200000,4,18,0.4,0
google/deep-research-preview-04-2026 1048576 65536 images off,low,medium,high 0,2,12,0.2,0 200000,4,18,0.4,0
google/gemini-2.5-flash 1048576 65536 images off,low,medium,high 0,0.3,2.5,0.03,0
google/gemini-2.5-flash-lite 1048576 65536 images off,low,medium,high 0,0.1,0.4,0.01,0
google/gemini-2.5-pro 1048576 65536 images off,low,medium,high 0,1.5,7.5,0.15,0
google/gemini-3-flash-preview 1048576 65536 images low,medium,high 0,0.5,3,0.05,0
google/gemini-3.1-flash-lite 1048576 65536 images low,medium,high 0,0.25,1.5,0.025,0
google/gemini-3.1-pro-preview 1048576 65536 images low,medium,high 0,2,12,0.2,0 200000,4,18,0.4,0
google/gemini-3.1-pro-preview-customtools 1048576 65536 images low,medium,high 0,2,12,0.2,0 200000,4,18,0.4,0
google/gemini-3.5-flash 1048576 65536 images low,medium,high 0,1.5,9,0.15,0
google/gemini-3.5-flash-lite 1048576 65536 images low,medium,high 0,0.3,2.5,0.03,0
google/gemini-3.6-flash 1048576 65536 images low,medium,high 0,1.5,7.5,0.15,0
google/gemini-3.7-flash 1048576 65536 images low,medium,high 0,1.5,7.5,0.15,0
google/gemini-3.8-flash 1048576 65536 images low,medium,high 0,1.5,7.5,0.15,0
google/gemini-4-argon 1048576 32768 images low,medium,high 0,4,20,0.2,0
google/gemini-4-carbon 1048576 32768 images low,medium,high 0,4,20,0.2,0
google/gemini-4-hydrogen 1048576 65536 images low,medium,high,xhigh 0,1.5,7.5,0.075,0
google/gemini-4-neon 1048576 65536 images low,medium,high,xhigh 0,3,15,0.15,0
google/gemini-flash-latest 1048576 65536 images low,medium,high 0,1.5,7.5,0.15,0
google/gemini-flash-lite-latest 1048576 65536 images low,medium,high 0,0.3,2.5,0.03,0
google/gemini-helium 1048576 65536 images low,medium,high,xhigh 0,1.5,7.5,0.075,0
google/gemini-pro-latest 1048576 65536 images low,medium,high 0,2,12,0.2,0 200000,4,18,0.4,0
google/gemini-robotics-er-2-preview 131072 65536 images low,medium,high 0,2,10,0.2,0
google/gemma-4-26b-a4b-it 262144 32768 images high
google/gemma-4-31b-it 262144 32768 images high
groq/openai/gpt-oss-120b 131072 65536 text low,medium,high 0,0.33,0.71,0.17,0
groq/openai/gpt-oss-20b 131072 65536 text low,medium,high 0,0.17,0.36,0.09,0
groq/openai/gpt-oss-safeguard-20b 131072 65536 text low,medium,high 0,0.17,0.36,0.09,0
groq/qwen/qwen3.8-27b 131072 16384 images off,low,medium,high 0,0.8,4,0,0
mistral/codestral-2508 256000 8192 text - 0,0.3,0.9,0.03,0
mistral/codestral-latest 256000 4096 text - 0,0.3,0.9,0.03,0
mistral/deepseek-v4-1-flash-1017 1048576 128000 images off,low,high,max 0,0.3,1.2,0.007,0
mistral/magistral-medium-latest 262144 262144 images off,high 0,1.5,7.5,0.15,0
mistral/ministral-14b-2512 262144 262144 images - 0,0.2,0.2,0.02,0
mistral/ministral-14b-latest 262144 262144 images - 0,0.2,0.2,0.02,0
mistral/ministral-3b-2512 131072 131072 images - 0,0.1,0.1,0.01,0
mistral/ministral-3b-latest 131072 131072 images - 0,0.1,0.1,0.01,0
mistral/ministral-8b-2512 262144 262144 images - 0,0.15,0.15,0.015,0
mistral/ministral-8b-latest 262144 262144 images - 0,0.15,0.15,0.015,0
mistral/mistral-5-flash 1048576 256000 images low,high,max 0,0.21,0.6,0.025,0
mistral/mistral-5-nano 1048576 256000 images low,high,max 0,0.105,0.3,0.0125,0
mistral/mistral-large-2512 262144 262144 images - 0,0.5,1.5,0.05,0
mistral/mistral-large-4 1048576 262144 images low,medium,high 0,0.7,2.1,0.07,0
mistral/mistral-large-latest 1048576 262144 images low,medium,high 0,0.7,2.1,0.07,0
mistral/mistral-medium-2604 262144 262144 images off,high 0,1.5,7.5,0.15,0
mistral/mistral-medium-latest 262144 262144 images off,high 0,1.5,7.5,0.15,0
mistral/mistral-small-2603 262144 256000 images off,high 0,0.15,0.6,0.015,0
mistral/mistral-small-latest 262144 256000 images off,high 0,0.15,0.6,0.015,0
mistral/voxtral-small-2507 32768 32000 text - 0,0.1,0.3,0.01,0
mistral/voxtral-small-latest 32768 32000 text - 0,0.1,0.3,0.01,0
mistral/zai-glm-5-3 1048576 131072 text low,high,max 0,1.4,4.4,0.14,0
mistral/zai-glm-5-3-flash 1048576 131072 images low,high,max 0,0.15,0.5,0.03,0
mistral/zai-glm-5-4 1048576 128000 images low,high,max 0,1.4,4.4,0.18,0
openai/chat-latest 400000 128000 images off,low,medium,high 0,5,30,0.5,0
openai/gpt-4.1 1047576 32768 images - 0,2,8,0.5,0
openai/gpt-4.1-mini 1047576 32768 images - 0,0.4,1.6,0.1,0
openai/gpt-4o 128000 16384 images - 0,2.5,10,1.25,0
openai/gpt-4o-2024-08-06 128000 16384 images - 0,2.5,10,1.25,0
openai/gpt-4o-2024-11-20 128000 16384 images - 0,2.5,10,1.25,0
openai/gpt-4o-mini 128000 16384 images - 0,0.15,0.6,0.075,0
openai/gpt-5.1 400000 128000 images off,low,medium,high 0,1.25,10,0.125,0
openai/gpt-5.2 400000 128000 images off,low,medium,high,xhigh 0,1.75,14,0.175,0
openai/gpt-5.2-pro 400000 128000 images medium,high,xhigh 0,21,168,0,0
openai/gpt-5.3-codex 400000 128000 images off,low,medium,high,xhigh 0,1.75,14,0.175,0
openai/gpt-5.4 272000 128000 images off,low,medium,high,xhigh 0,2.5,15,0.25,0 272000,5,22.5,0.5,0
openai/gpt-5.4-mini 400000 128000 images off,low,medium,high,xhigh 0,0.75,4.5,0.075,0
openai/gpt-5.4-nano 400000 128000 images off,low,medium,high,xhigh 0,0.2,1.25,0.02,0
openai/gpt-5.4-pro 1050000 128000 images medium,high,xhigh 0,30,180,0,0 272000,60,270,0,0
openai/gpt-5.5 272000 128000 images off,low,medium,high,xhigh 0,5,30,0.5,0 272000,10,45,1,0
openai/gpt-5.5-pro 1050000 128000 images medium,high,xhigh 0,30,180,0,0 272000,60,270,0,0
openai/gpt-5.6-cyber 400000 128000 images low,medium,high,xhigh,max 0,12.5,75,1.25,15.625
openai/gpt-5.6-luna 272000 128000 images off,low,medium,high,xhigh,max 0,0.2,1.2,0.02,0.25 272000,0.4,1.8,0.04,0.5
openai/gpt-5.6-sol 272000 128000 images off,low,medium,high,xhigh,max 0,4,20,0.4,5 272000,8,30,0.8,10
openai/gpt-5.6-terra 272000 128000 images off,low,medium,high,xhigh,max 0,2,12,0.2,2.5 272000,4,18,0.4,5
openai/gpt-6-astra 272000 128000 images low,medium,high,xhigh,max 0,10,50,1,12.5 272000,20,75,2,25
openai/gpt-6-astra-healthcare 1050000 128000 images low,medium,high,xhigh,max 0,10,50,1,0 272000,20,75,2,0
openai/gpt-6-cyber 1050000 128000 images low,medium,high,xhigh,max 0,20,100,2,25 272000,40,150,4,50
openai/gpt-6-luna 272000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.5,0.01,0.125 272000,0.2,0.75,0.02,0.25
openai/gpt-6-luna-healthcare 1050000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.5,0.01,0.125 272000,0.2,0.75,0.02,0.25
openai/gpt-6-sol 272000 128000 images off,low,medium,high,xhigh,max 0,2,10,0.2,2.5 272000,4,15,0.4,5
openai/gpt-6.1-sol 272000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5 272000,4,15,0.2,5
openai/gpt-6.1-sol-healthcare 1050000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,0 272000,4,15,0.2,0
openai/gpt-6.1-terra 272000 128000 images off,low,medium,high,xhigh,max 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
openai/gpt-6.1-terra-healthcare 1050000 128000 images off,low,medium,high,xhigh,max 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
openai/gpt-6.2-astra 272000 128000 images low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
openai/gpt-6.2-astra-healthcare 1050000 128000 images low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
openai/gpt-6.2-sol 272000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5 272000,4,15,0.2,5
openai/gpt-6.2-sol-healthcare 1050000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5 272000,4,15,0.2,5
openai/gpt-6.3-astra 272000 128000 images low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
openai/gpt-6.3-astra-healthcare 1050000 128000 images low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
openai/gpt-daybreak-blue-latest 1050000 128000 images off,low,medium,high,xhigh,max 0,5,30,0.5,6.25 272000,10,45,1,12.5
openai/gpt-daybreak-red-latest 400000 128000 images off,low,medium,high,xhigh,max 0,12.5,75,1.25,15.625
openrouter/aion-labs/aion-2.0 131072 32768 text low,medium,high 0,0.8,1.6,0.2,0
openrouter/aion-labs/aion-3.0 131072 32768 text low,medium,high 0,3,6,0.75,0
openrouter/aion-labs/aion-3.0-mini 131072 32768 text low,medium,high 0,0.7,1.4,0.18,0
openrouter/aion-labs/aion-3.5 262144 32768 text low,high,max 0,3,6,0.75,0
openrouter/aion-labs/aion-3.5-mini 262144 32768 text low,high,max 0,0.7,1.4,0.18,0
openrouter/amazon/ergo-1.0 1048568 131072 text low,medium,high 0,1,3,0.03,0
openrouter/amazon/ergo-1.0:batch 1048576 131072 text low,medium,high 0,0.5,1.5,0.015,0
openrouter/amazon/ergo-1.0:tee 1048576 131072 text low,medium,high 0,0.85,2.65,0.028475,0
openrouter/amazon/nova-2-lite-v1 1000000 65535 images off,low,medium,high 0,0.33,2.75,0,0
openrouter/amazon/nova-lite-v1 300000 5120 images - 0,0.06,0.24,0,0
openrouter/amazon/nova-micro-v1 128000 5120 text - 0,0.035,0.14,0,0
openrouter/amazon/nova-pro-v1 300000 5120 images - 0,0.8,3.2,0,0
openrouter/anthropic/claude-fable-5 1000000 128000 images low,medium,high,xhigh,max 0,10,50,1,12.5
openrouter/anthropic/claude-fable-5.1 1000000 128000 images low,medium,high,xhigh,max 0,10,50,0.25,12.5
openrouter/anthropic/claude-fable-5.1:batch 1000000 128000 images low,medium,high,xhigh,max 0,5,25,0.125,6.25
openrouter/anthropic/claude-fable-5.2 1000000 128000 images low,medium,high,xhigh,max 0,8,40,0.2,10
openrouter/anthropic/claude-fable-5.2:batch 1000000 128000 images low,medium,high,xhigh,max 0,4,20,0.1,5
openrouter/anthropic/claude-fable-5:batch 1000000 128000 images low,medium,high,xhigh,max 0,5,25,0.5,6.25
openrouter/anthropic/claude-haiku-4.5 200000 64000 images off,low,medium,high 0,1,5,0.1,1.25
openrouter/anthropic/claude-haiku-4.5:batch 200000 64000 images off,low,medium,high 0,0.5,2.5,0.05,0.625
openrouter/anthropic/claude-haiku-5.5 1000000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.5,0.01,0.125 100000,0.5,2.5,0.05,0.625
openrouter/anthropic/claude-haiku-5.5:batch 1000000 128000 images off,low,medium,high,xhigh,max 0,0.05,0.25,0.005,0.0625 100000,0.25,1.25,0.025,0.3125
openrouter/anthropic/claude-mythos-5 1000000 128000 images low,medium,high,xhigh,max 0,10,50,1,12.5
openrouter/anthropic/claude-mythos-5.1 1000000 128000 images low,medium,high,xhigh,max 0,10,50,0.25,12.5
openrouter/anthropic/claude-mythos-5.2 1000000 128000 images low,medium,high,xhigh,max 0,8,40,0.2,10
openrouter/anthropic/claude-opus-4.1 200000 32000 images off,low,medium,high 0,15,75,1.5,18.75
openrouter/anthropic/claude-opus-4.1:batch 200000 32000 images off,low,medium,high 0,7.5,37.5,0.75,9.375
openrouter/anthropic/claude-opus-4.5 200000 64000 images off,low,medium,high 0,5,25,0.5,6.25
openrouter/anthropic/claude-opus-4.5:batch 200000 64000 images off,low,medium,high 0,2.5,12.5,0.25,3.125
openrouter/anthropic/claude-opus-4.6 1000000 128000 images off,low,medium,high,max 0,5,25,0.5,6.25
openrouter/anthropic/claude-opus-4.6:batch 1000000 128000 images off,low,medium,high,max 0,2.5,12.5,0.25,3.125
openrouter/anthropic/claude-opus-4.7 1000000 128000 images off,low,medium,high,xhigh,max 0,5,25,0.5,6.25
openrouter/anthropic/claude-opus-4.7:batch 1000000 128000 images off,low,medium,high,xhigh,max 0,2.5,12.5,0.25,3.125
openrouter/anthropic/claude-opus-4.8 1000000 128000 images off,low,medium,high,xhigh,max 0,5,25,0.5,6.25
openrouter/anthropic/claude-opus-4.8:batch 1000000 128000 images off,low,medium,high,xhigh,max 0,2.5,12.5,0.25,3.125
openrouter/anthropic/claude-opus-5 1000000 128000 images off,low,medium,high,xhigh,max 0,5,25,0.5,6.25
openrouter/anthropic/claude-opus-5.5 1000000 128000 images low,medium,high,xhigh,max 0,4,20,0.2,5
openrouter/anthropic/claude-opus-5.5:batch 1000000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5
openrouter/anthropic/claude-opus-5.6 1000000 128000 images low,medium,high,xhigh,max 0,4,20,0.2,5
openrouter/anthropic/claude-opus-5:batch 1000000 128000 images off,low,medium,high,xhigh,max 0,2.5,12.5,0.25,3.125
openrouter/anthropic/claude-sonnet-4.5 1000000 64000 images off,low,medium,high 0,3,15,0.3,3.75
openrouter/anthropic/claude-sonnet-4.6 1000000 128000 images off,low,medium,high,max 0,3,15,0.3,3.75
openrouter/anthropic/claude-sonnet-4.6:batch 1000000 128000 images off,low,medium,high,max 0,1.5,7.5,0.15,1.875
openrouter/anthropic/claude-sonnet-5 1000000 128000 images off,low,medium,high,xhigh,max 0,2,10,0.2,2.5
openrouter/anthropic/claude-sonnet-5.5 1000000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5
openrouter/anthropic/claude-sonnet-5.5:batch 1000000 128000 images low,medium,high,xhigh,max 0,1,5,0.05,1.25
openrouter/anthropic/claude-sonnet-5.6 1000000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5
openrouter/anthropic/claude-sonnet-5:batch 1000000 128000 images off,low,medium,high,xhigh,max 0,1,5,0.1,1.25
openrouter/auto 2000000 30000 images off,low,medium,high
openrouter/baidu/ernie-5.5-flash-preview 1024000 921600 text off,low,medium,high 0,0.28,1.13,0.028,0
openrouter/baidu/ernie-light-dt-1.0-intl 1024000 131072 text off,low,high,max 0,1.13,3.94,0.113,0
openrouter/bytedance-seed/seed-2-1-turbo 262144 235929 images off,low,medium,high 0,0.5,2.5,0,0
openrouter/bytedance-seed/seed-2.0-lite 262144 131072 images off,low,medium,high 0,0.25,2,0,0 128000,0.5,4,0,0
openrouter/bytedance-seed/seed-2.0-mini 262144 131072 images off,low,medium,high 0,0.1,0.4,0,0 128000,0.2,0.8,0,0
openrouter/cohere/command-a 256000 8192 text - 0,2.5,10,0,0
openrouter/cohere/command-a-plus 192000 64000 images off,low,medium,high 0,0.3,1.5,0.15,0
openrouter/cohere/command-r-08-2024 128000 4000 text - 0,0.15,0.6,0,0
openrouter/cohere/command-r-plus-08-2024 128000 4000 text - 0,2.5,10,0,0
openrouter/cohere/command-r7b-12-2024 128000 4000 text - 0,0.0375,0.15,0,0
openrouter/deepseek/deepseek-chat 128000 16000 text - 0,0.2574,1.0287,0,0
openrouter/deepseek/deepseek-chat-v3-0324 163840 147456 text - 0,0.25,1,0,0
openrouter/deepseek/deepseek-chat-v3.1 163840 147456 text off,low,medium,high 0,0.25,0.95,0.13,0
openrouter/deepseek/deepseek-r1-0528 163840 32768 text low,medium,high 0,0.5,2.15,0.35,0
openrouter/deepseek/deepseek-v3.1-terminus 163840 147456 text off,low,medium,high 0,0.27,1,0,0
openrouter/deepseek/deepseek-v3.2 163840 147456 text off,low,medium,high 0,0.26,0.38,0.13,0
openrouter/deepseek/deepseek-v3.2-exp 163840 147456 text off,low,medium,high 0,0.27,0.41,0,0
openrouter/deepseek/deepseek-v4-flash 1048576 393216 text off,high,xhigh 0,0.09,0.18,0.018,0
openrouter/deepseek/deepseek-v4-flash-0731 1048576 384000 text off,low,high,max 0,0.06,0.18,0.015,0
openrouter/deepseek/deepseek-v4-flash-0731:batch 1048576 384000 text off,low,high,max 0,0.048,0.144,0.012,0
openrouter/deepseek/deepseek-v4-flash-vision-exp 1048576 262144 images off,low,high,max 0,0.2156,0.6468,0.00686,0
openrouter/deepseek/deepseek-v4-pro 1048576 393216 text off,high,xhigh 0,0.74374,1.5099,0.21,0
openrouter/deepseek/deepseek-v4-pro-0813 1048576 393216 text off,low,high,max 0,0.66,1.98,0.022,0
openrouter/deepseek/deepseek-v4.1-flash 1048576 943718 images off,low,high,max 0,0.13,0.59,0.002,0
openrouter/deepseek/deepseek-v4.1-flash-1017 1048576 393216 images off,low,high,max 0,0.098,0.294,0.00294,0
openrouter/deepseek/deepseek-v4.1-flash-1017:batch 1048576 943718 images off,low,high,max 0,0.035,0.149,0.0029,0
openrouter/deepseek/deepseek-v4.1-flash-1017:tee 1048576 943718 images off,low,high,max 0,0.3,1.2,0.006,0
openrouter/deepseek/deepseek-v4.1-flash-1214 1048576 943718 images off,low,high,max 0,0.034,0.6,0.0165,0
openrouter/deepseek/deepseek-v4.1-flash-1214:batch 1048576 943718 images off,low,high,max 0,0.045,0.196,0.002,0
openrouter/deepseek/deepseek-v4.1-flash-1214:tee 1048576 393216 images off,low,high,max 0,0.55,1.4,0.077,0
openrouter/deepseek/deepseek-v4.1-flash:batch 1048576 384000 images off,low,high,max 0,0.05,0.15,0.004,0
openrouter/elorian/glimpse 262144 256000 images off,low,medium,high 0,0.6,3,0.06,0
openrouter/fireworks/ember-1 1048576 943718 images off,low,high,max 0,3,15,0.3,0
openrouter/google/gemini-2.5-flash-lite 1048576 65535 images off,low,medium,high 0,0.1,0.4,0.01,0.083333
openrouter/google/gemini-2.5-pro-preview 1048576 65536 images low,medium,high 0,1.25,10,0.125,0.375 200000,2.5,15,0.25,0.375
openrouter/google/gemini-3-flash-preview 1048576 65536 images off,low,medium,high 0,0.5,3,0.05,0.083333
openrouter/google/gemini-3-flash-preview:batch 1048576 65536 images off,low,medium,high 0,0.25,1.5,0,0
openrouter/google/gemini-3-pro-image 65536 32768 images low,medium,high 0,2,12,0.2,0.375
openrouter/google/gemini-3.1-flash-lite 1048576 65536 images off,low,medium,high 0,0.25,1.5,0.025,0.083333
openrouter/google/gemini-3.1-flash-lite-preview 1048576 65536 images off,low,medium,high 0,0.25,1.5,0.025,0.083333
openrouter/google/gemini-3.1-flash-lite:batch 1048576 65536 images off,low,medium,high 0,0.125,0.75,0.0125,0
openrouter/google/gemini-3.1-pro-preview 1048576 65536 images low,medium,high 0,2,12,0.2,0.375 200000,4,18,0.4,0.375
openrouter/google/gemini-3.1-pro-preview-customtools 1048576 65536 images low,medium,high 0,2,12,0.2,0.375 200000,4,18,0.4,0.375
openrouter/google/gemini-3.1-pro-preview:batch 1048576 65536 images low,medium,high 0,1,6,0,0 200000,2,9,0,0
openrouter/google/gemini-3.5-flash 1048576 65536 images low,medium,high 0,1.5,9,0.15,0.083333
openrouter/google/gemini-3.5-flash-lite 1048576 65536 images low,medium,high 0,0.3,2.5,0.03,0.083333
openrouter/google/gemini-3.5-flash-lite:batch 1048576 65536 images low,medium,high 0,0.15,1.25,0.015,0
openrouter/google/gemini-3.5-flash:batch 1048576 65536 images low,medium,high 0,0.75,4.5,0.075,0
openrouter/google/gemini-3.6-flash 1048576 65536 images low,medium,high 0,0.75,3.75,0.075,0.041667
openrouter/google/gemini-3.6-flash:batch 1048576 65536 images low,medium,high 0,0.375,1.875,0.0375,0.041667
openrouter/google/gemini-3.7-flash 1048576 65536 images low,medium,high 0,0.75,3.75,0.075,0.041667
openrouter/google/gemini-3.7-flash:batch 1048576 65536 images low,medium,high 0,0.375,1.875,0.0375,0.041667
openrouter/google/gemini-3.8-flash 1048576 65536 images low,medium,high 0,0.825,4.125,0.0825,0.041667
openrouter/google/gemini-3.8-flash:batch 1048576 65536 images low,medium,high 0,0.375,1.875,0.0375,0.041667
openrouter/google/gemini-4-argon 1048576 943718 images low,medium,high 0,4,20,0.2,0
openrouter/google/gemini-4-argon:batch 1048576 32768 images low,medium,high 0,2,10,0.1,0
openrouter/google/gemini-4-carbon 1048576 943718 images low,medium,high 0,4,20,0.2,0
openrouter/google/gemini-4-carbon:batch 1048576 943718 images low,medium,high 0,2,10,0.1,0
openrouter/google/gemini-4-hydrogen 1048576 943718 images low,medium,high,xhigh 0,1.5,7.5,0.075,0
openrouter/google/gemini-4-hydrogen:batch 1048576 943718 images low,medium,high,xhigh 0,0.75,3.75,0.0375,0
openrouter/google/gemini-4-neon 1048576 943718 images low,medium,high,xhigh 0,3,15,0.15,0
openrouter/google/gemini-4-neon:batch 1048576 943718 images low,medium,high,xhigh 0,1.5,7.5,0.075,0
openrouter/google/gemini-helium 1048576 65536 images low,medium,high,xhigh 0,1.5,7.5,0.075,0
openrouter/google/gemini-helium:batch 1048576 65536 images low,medium,high,xhigh 0,0.75,3.75,0.0375,0
openrouter/google/gemini-nano-banana-2.1 65536 58982 images off,high 0,1.5,7.5,0,0
openrouter/google/gemini-nano-banana-2.1:batch 65536 58982 images off,high 0,0.75,3.75,0.075,0
openrouter/google/gemini-nano-banana-3 131072 65536 images off,high 0,1.5,7.5,0,0
openrouter/google/gemma-3-12b-it 131072 16384 images - 0,0.05,0.15,0,0
openrouter/google/gemma-3-27b-it 131072 16384 images - 0,0.08,0.16,0,0
openrouter/google/gemma-4-26b-a4b-it 262144 235929 images off,low,medium,high 0,0.06375,0.19125,0.031875,0
openrouter/google/gemma-4-26b-a4b-it:free 262144 32768 images off,low,medium,high 0,0,0,0,0
openrouter/google/gemma-4-26b-a4b-it:tee 262144 235929 images off,low,medium,high 0,0.032,0.117,0.00864,0
openrouter/google/gemma-4-31b-it 262144 16384 images off,low,medium,high 0,0.2,0.4,0,0
openrouter/google/gemma-4-31b-it:free 262144 32768 images off,low,medium,high 0,0,0,0,0
openrouter/google/gemma-4-31b-it:tee 262144 235929 images off,low,medium,high 0,0.096,0.296,0.05664,0
openrouter/ibm-granite/granite-4.2-8b 131072 117964 text off,low,high 0,0.06,0.15,0.015,0
openrouter/inclusionai/ling-3.0-flash 262144 32768 text off,low,medium,high 0,0.021,0.063,0.0042,0
openrouter/inclusionai/ling-3.1-flash 1048576 262144 text off,low,medium,high 0,0.075,0.225,0.015,0
openrouter/inclusionai/ling-3.2-air 262144 32768 images off,low,medium,high 0,0.5,1,0.05,0
openrouter/inclusionai/ling-3.2-flash 262144 235929 images off,low,medium,high 0,0.3,0.9,0.06,0
openrouter/inclusionai/lingsante-3.1-air-vl 131072 32768 images off,low,medium,high 0,0.12,0.36,0.024,0
openrouter/kt/midm-k-3.0-pro 261795 235615 text off,low,medium,high 0,0.2,0.8,0.04,0
openrouter/liquid/lfm-2.5-24b-a2b 128000 8192 text low,medium,high 0,0.05,0.7,0.025,0
openrouter/liquid/lfm-3-1.7b 262144 8192 text low,medium,high 0,0.08,0.2,0.02,0
openrouter/liquid/lfm-3-1.7b:free 262144 8192 text low,medium,high 0,0,0,0,0
openrouter/meta-llama/llama-3.1-70b-instruct 131072 8192 text - 0,0.72,0.72,0,0
openrouter/meta-llama/llama-3.1-8b-instruct 131072 117964 text - 0,0.05,0.08,0.025,0
openrouter/meta-llama/llama-3.3-70b-instruct 131072 32768 text - 0,0.59,0.79,0.295,0
openrouter/meta-llama/llama-4-maverick 524288 32768 images - 0,0.35,1,0.17,0
openrouter/meta-llama/llama-4-scout 327680 16384 images - 0,0.1,0.3,0,0
openrouter/meta/muse-ember 1048576 524288 images low,medium,high,xhigh,max 0,0.1,0.5,0.004,0
openrouter/meta/muse-ember-1.1 1048576 943718 images low,medium,high,xhigh,max 0,0.07,0.35,0.002,0
openrouter/meta/muse-glimmer-1.5 1048576 943718 images low,medium,high,xhigh 0,0.3,1.2,0.04,0
openrouter/meta/muse-glimmer-30b 131072 16384 images low,medium,high,xhigh 0,0.3,1.2,0.04,0
openrouter/meta/muse-glimmer-30b:batch 131072 16384 images low,medium,high,xhigh 0,0.24,0.96,0.032,0
openrouter/meta/muse-spark-1.1 1048576 943718 images low,medium,high,xhigh 0,1.25,4.25,0.15,0
openrouter/meta/muse-spark-1.2 1048576 943718 images low,medium,high,xhigh 0,1.25,4.25,0.15,0
openrouter/meta/muse-spark-1.3 1048576 943718 images low,medium,high,xhigh,max 0,1.25,4.25,0.15,0
openrouter/meta/muse-spark-open 1048576 943718 images low,medium,high,xhigh 0,1.25,4.25,0.15,0
openrouter/meta/muse-wonder 1048576 943718 images low,medium,high,xhigh,max 0,4,20,0.2,0
openrouter/minimax/minimax-m2.5 65536 58982 text low,medium,high 0,0.3,1.2,0.06,0
openrouter/minimax/minimax-m2.7 196608 131072 text low,medium,high 0,0.6,1.8,0,0
openrouter/minimax/minimax-m3 524288 512000 images off,low,medium,high 0,0.3,1.2,0.06,0
openrouter/minimax/minimax-m3.1-flash 1048576 524288 images low,medium,high,xhigh,max 0,0.075,0.3,0.0075,0
openrouter/minimax/minimax-m3:batch 524288 512000 images off,low,medium,high 0,0.224,0.88,0.0448,0
openrouter/minimax/minimax-m4 1048576 943718 images low,medium,high,xhigh,max 0,0.8,3.1,0.05,0
openrouter/mistralai/codestral-2508 256000 204800 text - 0,0.3,0.9,0.03,0
openrouter/mistralai/codestral-2508:batch 256000 204800 text - 0,0.15,0.45,0.015,0
openrouter/mistralai/ministral-14b-2512 262144 209715 images - 0,0.2,0.2,0.02,0
openrouter/mistralai/ministral-3b-2512 131072 104857 images - 0,0.1,0.1,0.01,0
openrouter/mistralai/ministral-8b-2512 262144 209715 images - 0,0.15,0.15,0.015,0
openrouter/mistralai/ministral-8b-2512:batch 262144 209715 images - 0,0.075,0.075,0.0075,0
openrouter/mistralai/mistral-5-flash 1048576 262144 images low,high,max 0,0.084,0.24,0.01,0
openrouter/mistralai/mistral-5-nano 1048576 262144 images low,high,max 0,0.042,0.12,0.005,0
openrouter/mistralai/mistral-large-2512 262144 209715 images - 0,0.5,1.5,0.05,0
openrouter/mistralai/mistral-large-2512:batch 262144 209715 images - 0,0.25,0.75,0.025,0
openrouter/mistralai/mistral-large-4-0 1048576 262144 images off,high 0,0.7,2.1,0.07,0
openrouter/mistralai/mistral-medium-3-5 262144 209715 images off,high 0,1.5,7.5,0,0
openrouter/mistralai/mistral-medium-3-5:batch 262144 209715 images off,high 0,0.75,3.75,0,0
openrouter/mistralai/mistral-nemo 131072 16384 text - 0,0.029,0.03,0,0
openrouter/mistralai/mistral-small-2603 262144 209715 images off,high 0,0.15,0.6,0.015,0
openrouter/mistralai/mistral-small-2603:batch 262144 209715 images off,high 0,0.075,0.3,0.0075,0
openrouter/mistralai/mistral-small-3.1-24b-instruct 128000 102400 images - 0,0.351,0.555,0,0
openrouter/mistralai/mistral-small-3.2-24b-instruct 128000 16384 images - 0,0.075,0.2,0,0
openrouter/mistralai/voxtral-small-24b-2507 32768 26214 text - 0,0.1,0.3,0.01,0
openrouter/moonshotai/kimi-k2.5 262144 4096 images off,low,medium,high 0,0.41,2.06,0.07,0
openrouter/moonshotai/kimi-k2.6 262144 235929 images off,low,medium,high 0,0.65,3.41,0.15,0
openrouter/moonshotai/kimi-k2.7-code 262144 235929 images low,medium,high 0,0.63,3.5,0.15,0
openrouter/moonshotai/kimi-k3 1048576 131072 images off,low,high,max 0,0.192,15.9,0.182,0
openrouter/moonshotai/kimi-k3.1-pro 1048576 131072 images off,low,high,max 0,0.2298,8.991,0.17205,0
openrouter/moonshotai/kimi-k3.1-pro:batch 1048576 131072 images off,low,high,max 0,0.372,5.583,0.1,0
openrouter/moonshotai/kimi-k3.1-pro:tee 1048576 131072 images off,low,high,max 0,4,20,0.4,0
openrouter/moonshotai/kimi-k3:batch 1048576 16384 images off,low,high,max 0,2.28,11.4,0.228,0
openrouter/moonshotai/kimi-k3:tee 1048576 65535 images off,low,high,max 0,1.85,9.5,0.140045,0
openrouter/motif-technologies/motif-3 262144 235929 text off,low,medium,high 0,0.3,1.2,0.06,0
openrouter/nex-agi/nex-ic 262144 235929 images off,low,medium,high 0,0.6,2.4,0.012,0
openrouter/nvidia/nemotron-3-nano-30b-a3b 262144 235929 text off,low,medium,high 0,0.06,0.24,0.012,0
openrouter/nvidia/nemotron-3-nano-omni-30b-a3b-reasoning:free 256000 65536 images off,low,medium,high 0,0,0,0,0
openrouter/nvidia/nemotron-3-super-120b-a12b 262144 16384 text off,low,medium 0,0.075,0.4,0,0
openrouter/nvidia/nemotron-3-ultra-550b-a55b 262144 235929 text off,medium,high 0,0.3,1.2,0.06,0
openrouter/nvidia/nemotron-3-ultra-550b-a55b:free 1000000 65536 text off,medium,high 0,0,0,0,0
openrouter/nvidia/nemotron-3.5-lightning 262144 235929 text off,low,medium,high 0,0.025,0.1,0.005,0
openrouter/nvidia/nemotron-3.5-lightning:free 1000000 65536 text off,low,medium,high 0,0,0,0,0
openrouter/nvidia/nemotron-3.5-super-vl 1048576 943718 images off,low,medium,high 0,0.15,0.47,0.02,0
openrouter/nvidia/nemotron-3.5-super-vl:free 1000000 131072 images off,low,medium,high 0,0,0,0,0
openrouter/openai/gpt-4.1 1047576 32768 images - 0,2,8,0.5,0
openrouter/openai/gpt-4.1-mini 1047576 32768 images - 0,0.4,1.6,0.1,0
openrouter/openai/gpt-4.1-mini:batch 1047576 32768 images - 0,0.2,0.8,0,0
openrouter/openai/gpt-4.1-nano 1047576 942818 images - 0,0.1,0.4,0.03,0
openrouter/openai/gpt-4.1:batch 1047576 32768 images - 0,1,4,0,0
openrouter/openai/gpt-4o 128000 16384 images - 0,2.5,10,1.25,0
openrouter/openai/gpt-4o-2024-05-13 128000 4096 images - 0,5,15,0,0
openrouter/openai/gpt-4o-2024-08-06 128000 16384 images - 0,2.5,10,1.25,0
openrouter/openai/gpt-4o-2024-11-20 128000 16384 images - 0,2.5,10,1.25,0
openrouter/openai/gpt-4o-mini 128000 16384 images - 0,0.15,0.6,0.075,0
openrouter/openai/gpt-4o-mini-2024-07-18 128000 16384 images - 0,0.15,0.6,0.075,0
openrouter/openai/gpt-4o-mini:batch 128000 16384 images - 0,0.075,0.3,0,0
openrouter/openai/gpt-4o:batch 128000 16384 images - 0,1.25,5,0,0
openrouter/openai/gpt-5 400000 128000 images low,medium,high 0,1.25,10,0.125,0
openrouter/openai/gpt-5-mini 400000 360000 images low,medium,high 0,0.25,2,0.03,0
openrouter/openai/gpt-5-nano 400000 360000 images low,medium,high 0,0.05,0.4,0.01,0
openrouter/openai/gpt-5.1 400000 128000 images off,low,medium,high 0,1.25,10,0.125,0
openrouter/openai/gpt-5.1-codex 400000 128000 images low,medium,high 0,1.25,10,0.13,0
openrouter/openai/gpt-5.1-codex-max 400000 128000 images low,medium,high,xhigh 0,1.25,10,0.125,0
openrouter/openai/gpt-5.1-codex-mini 400000 128000 images low,medium,high 0,0.25,2,0.03,0
openrouter/openai/gpt-5.1:batch 400000 128000 images off,low,medium,high 0,0.625,5,0.0625,0
openrouter/openai/gpt-5.2 400000 128000 images off,low,medium,high,xhigh 0,1.75,14,0.175,0
openrouter/openai/gpt-5.2-chat 128000 32000 images - 0,1.75,14,0.175,0
openrouter/openai/gpt-5.2-codex 400000 128000 images low,medium,high,xhigh 0,1.75,14,0.175,0
openrouter/openai/gpt-5.2-pro 400000 128000 images medium,high,xhigh 0,21,168,0,0
openrouter/openai/gpt-5.2-pro:batch 400000 128000 images medium,high,xhigh 0,10.5,84,0,0
openrouter/openai/gpt-5.2:batch 400000 128000 images off,low,medium,high,xhigh 0,0.875,7,0.0875,0
openrouter/openai/gpt-5.3-codex 400000 128000 images off,low,medium,high,xhigh 0,1.75,14,0.175,0
openrouter/openai/gpt-5.4 1050000 128000 images off,low,medium,high,xhigh 0,2.5,15,0.25,0 272000,5,22.5,0.5,0
openrouter/openai/gpt-5.4-mini 400000 128000 images off,low,medium,high,xhigh 0,0.75,4.5,0.075,0
openrouter/openai/gpt-5.4-mini:batch 400000 128000 images off,low,medium,high,xhigh 0,0.375,2.25,0.0375,0
openrouter/openai/gpt-5.4-nano 400000 128000 images off,low,medium,high,xhigh 0,0.2,1.25,0.02,0
openrouter/openai/gpt-5.4-nano:batch 400000 128000 images off,low,medium,high,xhigh 0,0.1,0.625,0.01,0
openrouter/openai/gpt-5.4-pro 1050000 128000 images medium,high,xhigh 0,30,180,0,0 272000,60,270,0,0
openrouter/openai/gpt-5.4-pro:batch 1050000 128000 images medium,high,xhigh 0,15,90,0,0 272000,30,135,0,0
openrouter/openai/gpt-5.4:batch 1050000 128000 images off,low,medium,high,xhigh 0,1.25,7.5,0.125,0 272000,2.5,11.25,0.25,0
openrouter/openai/gpt-5.5 1050000 128000 images off,low,medium,high,xhigh 0,5,30,0.5,0 272000,10,45,1,0
openrouter/openai/gpt-5.5-pro 1050000 128000 images medium,high,xhigh 0,30,180,0,0 272000,60,270,0,0
openrouter/openai/gpt-5.5-pro:batch 1050000 128000 images medium,high,xhigh 0,15,90,0,0 272000,30,135,0,0
openrouter/openai/gpt-5.5:batch 1050000 128000 images off,low,medium,high,xhigh 0,2.5,15,0.25,0 272000,5,22.5,0.5,0
openrouter/openai/gpt-5.6-cyber 400000 128000 images off,low,medium,high,xhigh,max 0,12.5,75,1.25,15.625 272000,25,112.5,2.5,31.25
openrouter/openai/gpt-5.6-luna 1050000 128000 images off,low,medium,high,xhigh,max 0,0.2,1.2,0.02,0.25 272000,0.4,1.8,0.04,0.5
openrouter/openai/gpt-5.6-luna-pro 1050000 128000 images off,low,medium,high,xhigh,max 0,0.2,1.2,0.02,0.25 272000,0.4,1.8,0.04,0.5
openrouter/openai/gpt-5.6-luna-pro:batch 1050000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.6,0.01,0.125 272000,0.2,0.9,0.02,0.25
openrouter/openai/gpt-5.6-luna:batch 1050000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.6,0.01,0.125 272000,0.2,0.9,0.02,0.25
openrouter/openai/gpt-5.6-sol 1050000 128000 images off,low,medium,high,xhigh,max 0,5,30,0.5,6.25 272000,10,45,1,12.5
openrouter/openai/gpt-5.6-sol-pro 1050000 128000 images off,low,medium,high,xhigh,max 0,5,30,0.5,6.25 272000,10,45,1,12.5
openrouter/openai/gpt-5.6-sol-pro:batch 1050000 128000 images off,low,medium,high,xhigh,max 0,2.5,15,0.25,3.125 272000,5,22.5,0.5,6.25
openrouter/openai/gpt-5.6-sol:batch 1050000 128000 images off,low,medium,high,xhigh,max 0,2.5,15,0.25,3.125 272000,5,22.5,0.5,6.25
openrouter/openai/gpt-5.6-terra 1050000 128000 images off,low,medium,high,xhigh,max 0,2,12,0.2,2.5 272000,4,18,0.4,5
openrouter/openai/gpt-5.6-terra-pro 1050000 128000 images off,low,medium,high,xhigh,max 0,2,12,0.2,2.5 272000,4,18,0.4,5
openrouter/openai/gpt-5.6-terra-pro:batch 1050000 128000 images off,low,medium,high,xhigh,max 0,1,6,0.1,1.25 272000,2,9,0.2,2.5
openrouter/openai/gpt-5.6-terra:batch 1050000 128000 images off,low,medium,high,xhigh,max 0,1,6,0.1,1.25 272000,2,9,0.2,2.5
openrouter/openai/gpt-6-astra 1050000 128000 images low,medium,high,xhigh,max 0,10,50,1,12.5 272000,20,75,2,25
openrouter/openai/gpt-6-astra-pro 1050000 128000 images low,medium,high,xhigh,max 0,10,50,1,12.5 272000,20,75,2,25
openrouter/openai/gpt-6-astra-pro:batch 1050000 128000 images low,medium,high,xhigh,max 0,5,25,0.5,6.25 272000,10,37.5,1,12.5
openrouter/openai/gpt-6-astra:batch 1050000 128000 images low,medium,high,xhigh,max 0,5,25,0.5,6.25 272000,10,37.5,1,12.5
openrouter/openai/gpt-6-luna 1050000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.5,0.01,0.125 272000,0.2,0.75,0.02,0.25
openrouter/openai/gpt-6-luna-pro 1050000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.5,0.01,0.125 272000,0.2,0.75,0.02,0.25
openrouter/openai/gpt-6-luna-pro:batch 1050000 128000 images off,low,medium,high,xhigh,max 0,0.05,0.25,0.005,0.0625 272000,0.1,0.375,0.01,0.125
openrouter/openai/gpt-6-luna:batch 1050000 128000 images off,low,medium,high,xhigh,max 0,0.05,0.25,0.005,0.0625 272000,0.1,0.375,0.01,0.125
openrouter/openai/gpt-6-sol 1050000 128000 images off,low,medium,high,xhigh,max 0,2,10,0.2,2.5 272000,4,15,0.4,5
openrouter/openai/gpt-6-sol-pro 1050000 128000 images off,low,medium,high,xhigh,max 0,2,10,0.2,2.5 272000,4,15,0.4,5
openrouter/openai/gpt-6-sol-pro:batch 1050000 128000 images off,low,medium,high,xhigh,max 0,1,5,0.1,1.25 272000,2,7.5,0.2,2.5
openrouter/openai/gpt-6-sol:batch 1050000 128000 images off,low,medium,high,xhigh,max 0,1,5,0.1,1.25 272000,2,7.5,0.2,2.5
openrouter/openai/gpt-6.1-sol 1050000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5 272000,4,15,0.2,5
openrouter/openai/gpt-6.1-sol-pro 1050000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5 272000,4,15,0.2,5
openrouter/openai/gpt-6.1-sol-pro:batch 1050000 128000 images low,medium,high,xhigh,max 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
openrouter/openai/gpt-6.1-sol:batch 1050000 128000 images low,medium,high,xhigh,max 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
openrouter/openai/gpt-6.1-terra 1050000 128000 images off,low,medium,high,xhigh,max 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
openrouter/openai/gpt-6.1-terra-pro 1050000 128000 images low,medium,high,xhigh,max 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
openrouter/openai/gpt-6.1-terra-pro:batch 1050000 128000 images low,medium,high,xhigh,max 0,0.5,2.5,0.025,0.625 272000,1,3.75,0.05,1.25
openrouter/openai/gpt-6.1-terra:batch 1050000 128000 images off,low,medium,high,xhigh,max 0,0.5,2.5,0.025,0.625 272000,1,3.75,0.05,1.25
openrouter/openai/gpt-6.2-astra 1050000 128000 images low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
openrouter/openai/gpt-6.2-astra-pro 1050000 128000 images low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
openrouter/openai/gpt-6.2-astra-pro:batch 1050000 128000 images low,medium,high,xhigh,max 0,4,20,0.2,5 272000,8,30,0.4,10
openrouter/openai/gpt-6.2-astra:batch 1050000 128000 images low,medium,high,xhigh,max 0,4,20,0.2,5 272000,8,30,0.4,10
openrouter/openai/gpt-6.2-sol 1050000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5 272000,4,15,0.2,5
openrouter/openai/gpt-6.2-sol-pro 1050000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5 272000,4,15,0.2,5
openrouter/openai/gpt-6.2-sol-pro:batch 1050000 128000 images low,medium,high,xhigh,max 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
openrouter/openai/gpt-6.2-sol:batch 1050000 128000 images low,medium,high,xhigh,max 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
openrouter/openai/gpt-6.3-astra 1050000 128000 images low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
openrouter/openai/gpt-6.3-astra:batch 1050000 128000 images low,medium,high,xhigh,max 0,4,20,0.2,5 272000,8,30,0.4,10
openrouter/openai/gpt-audio 128000 16384 text - 0,2.5,10,0,0
openrouter/openai/gpt-audio-mini 128000 16384 text - 0,0.6,2.4,0,0
openrouter/openai/gpt-chat-latest 400000 128000 images - 0,5,30,0.5,0
openrouter/openai/gpt-oss-120b 131072 117964 text low,medium,high 0,0.037,0.17,0.0185,0
openrouter/openai/gpt-oss-120b:batch 131072 117964 text low,medium,high 0,0.0296,0.136,0,0
openrouter/openai/gpt-oss-20b 131072 117964 text low,medium,high 0,0.03,0.13,0.03,0
openrouter/openai/gpt-oss-20b:batch 131072 117964 text low,medium,high 0,0.024,0.112,0,0
openrouter/openai/gpt-oss-safeguard-20b 131072 65536 text low,medium,high 0,0.17,0.36,0.09,0
openrouter/openrouter/auto 2000000 65536 images off,low,medium,high
openrouter/openrouter/auto-beta 2000000 65536 images off,low,medium,high
openrouter/openrouter/auto-code 2000000 65536 images off,low,medium,high
openrouter/openrouter/free 200000 4096 images off,low,medium,high
openrouter/openrouter/fusion 1000000 30000 text off,low,medium,high
openrouter/openrouter/pareto-code 2000000 4096 text off,low,medium,high
openrouter/particle-ai/particle-1 1048576 943718 images off,low,medium,high,xhigh,max 0,0.07,0.5,0.03,0
openrouter/perceptron/perceptron-mk1.5 36864 8192 images off,low,medium,high 0,0.15,1.5,0,0
openrouter/prime-intellect/intellect-4 1048576 131072 text low,high,max 0,0.1,0.4,0.01,0
openrouter/prime-intellect/intellect-4:free 1048576 131072 text low,high,max 0,0,0,0,0
openrouter/prism-ml/ternary-bonsai-2-27b 262144 32768 images off,medium,xhigh 0,0.075,0.5,0.0375,0
openrouter/prism-ml/ternary-bonsai-2-9b 262144 65536 images off,low,medium,high 0,0.08,0.13,0.04,0
openrouter/qwen/qwen-2.5-72b-instruct 32768 16384 text - 0,0.36,0.4,0,0
openrouter/qwen/qwen-plus 1000000 32768 text - 0,0.26,0.78,0.052,0.325 256000,0.78,2.34,0.156,0.975
openrouter/qwen/qwen3-14b 40960 16384 text off,low,medium,high 0,0.12,0.24,0,0
openrouter/qwen/qwen3-235b-a22b-2507 262144 235929 text - 0,0.14,0.8,0.05,0
openrouter/qwen/qwen3-30b-a3b 40960 16384 text off,low,medium,high 0,0.12,0.5,0,0
openrouter/qwen/qwen3-30b-a3b-instruct-2507 262144 235929 text - 0,0.1,0.3,0.1,0
openrouter/qwen/qwen3-32b 40960 16384 text off,low,medium,high 0,0.08,0.28,0,0
openrouter/qwen/qwen3-coder 262144 65536 text - 0,0.3,1,0.1,0
openrouter/qwen/qwen3-coder-30b-a3b-instruct 262144 235929 text - 0,0.15,0.6,0,0
openrouter/qwen/qwen3-coder-flash 1000000 65536 text - 0,0.195,0.975,0.039,0.24375 32000,0.325,1.625,0.065,0.40625 128000,0.52,2.6,0.104,0.65
openrouter/qwen/qwen3-coder-next 262144 235929 text - 0,0.12,0.8,0.07,0
openrouter/qwen/qwen3-next-80b-a3b-instruct 262144 235929 text - 0,0.1,1.1,0.07,0
openrouter/qwen/qwen3-vl-235b-a22b-instruct 262144 235929 images - 0,0.21,1.9,0.1,0
openrouter/qwen/qwen3-vl-30b-a3b-instruct 262144 16384 images - 0,0.15,0.6,0,0
openrouter/qwen/qwen3-vl-8b-instruct 262144 235929 images - 0,0.25,0.75,0.12,0
openrouter/qwen/qwen3.5-122b-a10b 262144 65536 images off,low,medium,high 0,0.26,2.08,0,0
openrouter/qwen/qwen3.5-27b 262144 81920 images off,low,medium,high 0,0.26,2.6,0,0
openrouter/qwen/qwen3.5-27b:tee 262144 235929 images off,low,medium,high 0,0.225,1.88,0.05625,0
openrouter/qwen/qwen3.5-35b-a3b 262144 131072 images off,low,medium,high 0,0.065,0.75,0.0325,0
openrouter/qwen/qwen3.5-397b-a17b 262144 81920 images off,low,medium,high 0,0.45,3,0.22,0
openrouter/qwen/qwen3.5-9b 262144 40960 images off,low,medium,high 0,0.081,0.119,0.073,0
openrouter/qwen/qwen3.5-flash-02-23 1000000 65536 images off,low,medium,high 0,0.065,0.26,0,0
openrouter/qwen/qwen3.5-plus-02-15 1000000 65536 images off,low,medium,high 0,0.26,1.56,0,0 256000,0.325,1.95,0,0
openrouter/qwen/qwen3.5-plus-20260420 1000000 65536 images off,low,medium,high 0,0.3,1.8,0,0.375 256000,0.375,2.25,0,0.46875
openrouter/qwen/qwen3.6-27b 262144 32768 images off,low,medium,high 0,0.45,3.2,0.1,0
openrouter/qwen/qwen3.6-27b:tee 262144 65536 images off,low,medium,high 0,0.31,3.04,0.1178,0
openrouter/qwen/qwen3.6-35b-a3b 262144 65536 images off,low,medium,high 0,0.117,0.878,0.105,0
openrouter/qwen/qwen3.6-flash 1000000 65536 images off,low,medium,high 0,0.1875,1.125,0,0.234375 256000,0.75,3,0,0.9375
openrouter/qwen/qwen3.6-plus 1000000 65536 images off,low,medium,high 0,0.325,1.95,0,0.40625 256000,1.3,3.9,0,1.625
openrouter/qwen/qwen3.7-flash 1000000 65536 images off,low,medium,high 0,0.03,0.13,0.006,0.038 32000,0.1,0.4,0.02,0.125 256000,0.2,0.8,0.04,0.25
openrouter/qwen/qwen3.7-max 1000000 131072 text off,low,medium,high 0,1.475,4.425,0.295,1.84375
openrouter/qwen/qwen3.7-plus 1000000 131072 images off,low,medium,high 0,0.32,1.28,0.064,0.4 256000,0.96,3.84,0.192,1.2
openrouter/qwen/qwen3.7-plus:batch 262144 131072 images off,low,medium,high 0,0.23,0.92,0,0
openrouter/qwen/qwen3.8-2.4t-a95b 1000000 900000 text low,medium,xhigh 0,2,6,0.25,0
openrouter/qwen/qwen3.8-27b 262144 235929 images off,low,medium,xhigh 0,0.06,1.96,0.059,0
openrouter/qwen/qwen3.8-27b:batch 262144 235929 images off,low,medium,xhigh 0,0.16,2,0.04,0
openrouter/qwen/qwen3.8-27b:tee 262144 65536 images off,low,medium,xhigh 0,0.04,1.25,0.01632,0
openrouter/qwen/qwen3.8-flash 1000000 131072 images off,low,medium,high 0,0.15,0.47,0.016,0.2
openrouter/qwen/qwen3.8-max-0902 1000000 131072 images low,medium,high,xhigh 0,2,6,0.25,2.5
openrouter/qwen/qwen3.8-max-0902:batch 262144 131072 images low,medium,high,xhigh 0,1.15,3.45,0,0
openrouter/qwen/qwen3.8-max-prime 1000000 131072 images low,medium,high,xhigh 0,4,12,0.5,0
openrouter/qwen/qwen3.8-omni-flash 1000000 131072 images off,low,medium,high 0,0.15,0.47,0.016,0
openrouter/qwen/qwen4-35b-a3b 500000 65536 images off,low,high,xhigh 0,0.02,0.15,0,0
openrouter/qwen/qwen4-35b-a3b:batch 1048576 131072 images off,low,high,xhigh 0,0.03,0.18,0.002,0
openrouter/qwen/qwen4-35b-a3b:tee 262144 235929 images off,low,high,xhigh 0,0.029,0.175,0.00145,0
openrouter/qwen/qwen4-max 1000000 131072 images off,low,high,xhigh 0,1.425,4.275,0.07125,1.78125
openrouter/radixark/daisyrose-27b 262144 235929 images off,low,medium,xhigh 0,0.2,2.5,0.05,0
openrouter/recursive/flint-v1.1:free 262144 235929 text low,medium,high 0,0,0,0,0
openrouter/reflection/beam-1.0-501b-a23b 1048576 131072 text low,medium,high,xhigh,max 0,0.125,0.4,0.015,0
openrouter/rekaai/reka-edge 16384 14745 images - 0,0.1,0.1,0,0
openrouter/relace/relace-search 256000 128000 text - 0,1,3,0,0
openrouter/sakana/fugu-max 1000000 128000 images high,xhigh,max 0,2,6,0.25,0
openrouter/sakana/fugu-ultra 1000000 128000 images high,xhigh,max 0,5,30,0.5,0 272000,10,45,1,0
openrouter/sakana/fugu-ultra-v2 1000000 128000 images high,xhigh,max 0,5,30,0.5,0 272000,10,45,1,0
openrouter/sakana/sakana-namazu 262144 65536 images off,high 0,1.9,6,0.3,0
openrouter/scaledown/toolcall-fast:free 100000 90000 text - 0,0,0,0,0
openrouter/scaledown/toolcall:free 1000000 900000 text - 0,0,0,0,0
openrouter/stepfun/step-3.7-flash 256000 230400 images low,medium,high 0,0.2,1.15,0.04,0
openrouter/stepfun/step-5 1000000 64000 images low,medium,high,xhigh,max 0,1,2.7,0.1,0
openrouter/subquadratic/subq-savant-1.5 4194304 32768 images low,medium,high,xhigh,max 0,0.05,0.25,0.005,0
openrouter/tencent/hy4 1048576 65536 images off,low,high 0,0.417,1.2505,0.021,0
openrouter/tencent/hy4-flash 1048576 65536 images off,low,medium,high 0,0.07,0.281,0.003,0
openrouter/thinkingmachines/inkling 1048576 262144 images off,low,medium,high,max 0,1.2,5,0.27,0
openrouter/thinkingmachines/inkling-2-mini 1048576 65536 images off,low,medium,high,max 0,0.02475,0.099,0.01176,0
openrouter/thinkingmachines/inkling-2-mini:tee 262144 65536 images off,low,medium,high,max 0,0.06,0.24,0.02838,0
openrouter/thinkingmachines/inkling-2-small 1048576 943718 images low,medium,high,max 0,0.15,0.5,0.03,0
openrouter/thinkingmachines/inkling-2-small:tee 524288 471859 images low,medium,high,max 0,0.3,1,0.03,0
openrouter/thinkingmachines/inkling-small 524288 262144 images off,low,medium,high,max 0,0.45,1.2,0.1,0
openrouter/thinkingmachines/inkling-small:batch 524288 262144 images off,low,medium,high,max 0,0.36,0.96,0.08,0
openrouter/typesafe/jev-router 1000000 65536 images off,low,medium,high
openrouter/upstage/solar-mini-4-5 524288 131072 text off,low,medium,high,xhigh,max 0,0.03,0.12,0.003,0
openrouter/upstage/solar-pro-4-contributor 524288 131072 text off,low,medium,high,xhigh,max 0,0.09,0.36,0.018,0
openrouter/upstage/solar-pro4 524288 131072 text off,low,medium,high,xhigh,max 0,0.15,0.6,0.03,0
openrouter/x-ai/grok-4.20 2000000 1800000 images off,low,medium,high 0,1.25,2.5,0.2,0 200000,2.5,5,0.4,0
openrouter/x-ai/grok-4.3 1000000 900000 images off,low,medium,high 0,1.25,2.5,0.2,0 200000,2.5,5,0.4,0
openrouter/x-ai/grok-4.3:batch 1000000 900000 images off,low,medium,high 0,1,2,0.16,0 200000,2,4,0.32,0
openrouter/x-ai/grok-4.5 500000 450000 images low,medium,high 0,2,6,0.3,0 200000,4,12,0.6,0
openrouter/x-ai/grok-4.6 500000 450000 images low,medium,high,xhigh 0,2,6,0.5,0 200000,4,12,1,0
openrouter/x-ai/grok-4.6:batch 500000 450000 images low,medium,high,xhigh 0,1.6,4.8,0.4,0 200000,3.2,9.6,0.8,0
openrouter/x-ai/grok-4.7 500000 450000 images low,medium,high,xhigh 0,2,6,0.5,0 200000,4,12,1,0
openrouter/x-ai/grok-4.7:batch 500000 450000 images low,medium,high,xhigh 0,1.6,4.8,0.4,0 200000,3.2,9.6,0.8,0
openrouter/xiaomi/mimo-v2.6-flash 1048576 131072 images off,low,medium,high 0,0.14,0.28,0.0028,0
openrouter/xiaomi/mimo-v2.6-flash-mopd 1048576 32768 images off,low,medium,high 0,0.5,1,0.05,0
openrouter/xiaomi/mimo-v2.6-pro 1048576 131072 images off,low,medium,high 0,0.435,0.87,0.0036,0
openrouter/xiaomi/mimo-v2.6-pro-ultraspeed 1048576 131072 images off,low,medium,high 0,4.35,8.7,0.036,0
openrouter/z-ai/glm-4.5-air 131072 98304 text off,low,medium,high 0,0.2,1.1,0.03,0
openrouter/z-ai/glm-4.6 202752 131072 text off,low,medium,high 0,0.5,2,0.1,0
openrouter/z-ai/glm-4.6v 131072 32768 images off,low,medium,high 0,0.3,0.9,0.05,0
openrouter/z-ai/glm-4.7 202752 131072 text off,low,medium,high 0,0.4,1.75,0.08,0
openrouter/z-ai/glm-4.7-flash 131072 117964 text off,low,medium,high 0,0.0605,0.4,0,0
openrouter/z-ai/glm-5 198000 128000 text off,low,medium,high 0,0.6,1.9,0.119,0
openrouter/z-ai/glm-5.1 200000 128000 text off,low,medium,high 0,0.966,3.036,0.1794,0
openrouter/z-ai/glm-5.1:tee 202752 65535 text off,low,medium,high 0,1.25,4,0.2,0
openrouter/z-ai/glm-5.2 1048576 943718 text off,high,xhigh 0,0.62,2.42,0.14,0
openrouter/z-ai/glm-5.3 1048576 943718 text low,high,max 0,0.0774,1.554,0.0765,0
openrouter/z-ai/glm-5.3-flash 1048576 943718 images low,high,max 0,0.042,0.184,0.041,0
openrouter/z-ai/glm-5.3-flash:batch 1048575 943717 images low,high,max 0,0.023,0.068,0.009,0
openrouter/z-ai/glm-5.3-flash:tee 1048576 943718 images low,high,max 0,0.08,0.5,0.012,0
openrouter/z-ai/glm-5.3-flashx 1048576 131072 images low,high,max 0,0.37,1.25,0.075,0
openrouter/z-ai/glm-5.3-flashx-legal 1048576 131072 images low,high,max 0,0.37,1.25,0.075,0
openrouter/z-ai/glm-5.3-prime 1000000 131072 text low,high,max 0,1.68,5.28,0.336,0
openrouter/z-ai/glm-5.3:batch 1048575 943717 text low,high,max 0,0.28,1.249,0.061,0
openrouter/z-ai/glm-5.3:free 1048576 943718 text low,high,max 0,0,0,0,0
openrouter/z-ai/glm-5.3:tee 1048576 943718 text low,high,max 0,1.8,5.75,0.45,0
openrouter/z-ai/glm-5.4 1048576 943718 images low,high,max 0,1.4,4.4,0.26,0
openrouter/z-ai/glm-5v-turbo 202752 131072 images off,low,medium,high 0,1.2,4,0.24,0
openrouter/~anthropic/claude-fable-latest 1000000 128000 images low,medium,high,xhigh,max 0,8,40,0.2,10
openrouter/~anthropic/claude-haiku-latest 1000000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.5,0.01,0.125 100000,0.5,2.5,0.05,0.625
openrouter/~anthropic/claude-opus-latest 1000000 128000 images low,medium,high,xhigh,max 0,4,20,0.2,5
openrouter/~anthropic/claude-sonnet-latest 1000000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5
openrouter/~deepseek/deepseek-flash-latest 1048576 943718 images off,low,high,max 0,0.034,0.6,0.0165,0
openrouter/~deepseek/deepseek-flash-latest:tee 1048576 393216 images off,low,high,max 0,0.55,1.4,0.077,0
openrouter/~deepseek/deepseek-pro-latest 1048576 393216 text off,low,high,max 0,0.66,1.98,0.022,0
openrouter/~deepseek/deepseek-v4-flash-latest 1048576 384000 text off,low,high,max 0,0.06,0.18,0.015,0
openrouter/~google/gemini-carbon-latest 1048576 943718 images low,medium,high 0,4,20,0.2,0
openrouter/~google/gemini-flash-latest 1048576 65536 images low,medium,high,xhigh 0,1.5,7.5,0.075,0
openrouter/~google/gemini-helium-latest 1048576 65536 images low,medium,high,xhigh 0,1.5,7.5,0.075,0
openrouter/~google/gemini-neon-latest 1048576 943718 images low,medium,high,xhigh 0,3,15,0.15,0
openrouter/~google/gemini-pro-latest 1048576 943718 images low,medium,high 0,4,20,0.2,0
openrouter/~moonshotai/kimi-latest 1048576 131072 images off,low,high,max 0,0.192,15.9,0.182,0
openrouter/~moonshotai/kimi-latest:tee 1048576 65535 images off,low,high,max 0,1.85,9.5,0.140045,0
openrouter/~moonshotai/kimi-pro-latest 1048576 943718 images off,low,high,max 0,0.2298,8.991,0.17205,0
openrouter/~moonshotai/kimi-pro-latest:tee 1048576 943718 images off,low,high,max 0,4,20,0.4,0
openrouter/~openai/gpt-astra-latest 1050000 128000 images low,medium,high,xhigh,max 0,8,40,0.4,10 272000,16,60,0.8,20
openrouter/~openai/gpt-luna-latest 1050000 128000 images off,low,medium,high,xhigh,max 0,0.1,0.5,0.01,0.125 272000,0.2,0.75,0.02,0.25
openrouter/~openai/gpt-mini-latest 400000 128000 images off,low,medium,high,xhigh 0,0.75,4.5,0.075,0
openrouter/~openai/gpt-sol-latest 1050000 128000 images low,medium,high,xhigh,max 0,2,10,0.1,2.5 272000,4,15,0.2,5
openrouter/~openai/gpt-terra-latest 1050000 128000 images off,low,medium,high,xhigh,max 0,1,5,0.05,1.25 272000,2,7.5,0.1,2.5
openrouter/~recursive/flint-latest:free 262144 235929 text low,medium,high 0,0,0,0,0
openrouter/~x-ai/grok-latest 500000 450000 images low,medium,high,xhigh 0,2,6,0.5,0 200000,4,12,1,0
openrouter/~z-ai/glm-flash-latest 1048576 943718 images low,high,max 0,0.042,0.184,0.041,0
openrouter/~z-ai/glm-flash-latest:tee 1048576 943718 images low,high,max 0,0.08,0.5,0.012,0
openrouter/~z-ai/glm-latest 1048576 943718 images low,high,max 0,1.4,4.4,0.26,0
openrouter/~z-ai/glm-latest:free 1048576 943718 text low,high,max 0,0,0,0,0
openrouter/~z-ai/glm-latest:tee 1048576 943718 text low,high,max 0,1.8,5.75,0.45,0
vertex/gemini-3-flash-preview 1048576 65536 images low,medium,high 0,0.5,3,0.05,0
vertex/gemini-3.1-flash-lite 1048576 65536 images low,medium,high 0,0.25,1.5,0.025,0
vertex/gemini-3.1-pro-preview 1048576 65536 images low,medium,high 0,2,12,0.2,0
vertex/gemini-3.1-pro-preview-customtools 1048576 65536 images low,medium,high 0,2,12,0.2,0
vertex/gemini-3.5-flash 1048576 65536 images low,medium,high 0,1.5,9,0.15,0
vertex/gemini-3.5-flash-lite 1048576 65536 images low,medium,high 0,0.3,2.5,0.03,0
vertex/gemini-3.6-flash 1048576 65536 images low,medium,high 0,1.5,7.5,0.15,0
vertex/gemini-3.7-flash 1048576 65536 images low,medium,high 0,1.5,7.5,0.15,0
vertex/gemini-3.8-flash 1048576 65536 images low,medium,high 0,1.5,7.5,0.15,0
vertex/gemini-4-argon 1048576 65536 images low,medium,high 0,4,20,0.2,0
vertex/gemini-4-carbon 1048576 65536 images low,medium,high 0,4,20,0.2,0
vertex/gemini-4-hydrogen 1048576 65536 images low,medium,high,xhigh 0,1.5,7.5,0.075,0
vertex/gemini-4-neon 1048576 65536 images low,medium,high,xhigh 0,3,15,0.15,0
vertex/gemini-robotics-er-2-preview 131072 65536 images low,medium,high 0,2,10,0.2,0
xai/grok-4.3 1000000 30000 images off,low,medium,high,xhigh 0,1.25,2.5,0.2,0 200000,2.5,5,0.4,0
xai/grok-4.5 500000 500000 images low,medium,high,xhigh 0,2,6,0.3,0 200000,4,12,0.6,0
xai/grok-4.6 500000 500000 images low,medium,high,xhigh 0,2,6,0.5,0 200000,4,12,1,0
xai/grok-4.7 500000 500000 images low,medium,high,xhigh 0,2,6,0.5,0 200000,4,12,1,0
`;
