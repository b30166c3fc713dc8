// The demo's other processes: one for each pretend agent, and with no name the stagehand.
import { CAST } from './cast';
import { Guide } from './guide';
import { PretendAgent } from './pretend-agent';
import { runStage } from './stage';

const role = CAST.find(({ name }) => name === process.argv[2]);
if (!role) await runStage(process.argv[1] ?? '');
else if (role.name === 'guide') new Guide(new PretendAgent(role));
else new PretendAgent(role);
