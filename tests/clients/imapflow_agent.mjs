// An agent as n8n or a Node script would be: it reads, answers, files, and waits for more.
import { once } from "node:events";
import { ImapFlow } from "imapflow";
import nodemailer from "nodemailer";

const { imap, smtp, auth, ca } = JSON.parse(process.argv[2]);
const server = { host: "localhost", secure: true, auth, tls: { ca } };
const client = new ImapFlow({ ...server, port: imap, logger: false });
await client.connect();
await client.mailboxOpen("INBOX");

const unseen = await client.search({ seen: false, body: "parcel" }, { uid: true });
const items = { envelope: true, bodyStructure: true, size: true };
const messages = await client.fetchAll(unseen, items, { uid: true });
const { uid, envelope } = messages[0];
const { content } = await client.download(uid, "1", { uid: true, chunkSize: 100 });
const text = Buffer.concat(await content.toArray()).toString();

const reply = {
  from: auth.user,
  to: envelope.from[0].address,
  subject: `Re: ${envelope.subject}`,
  inReplyTo: envelope.messageId,
  text: "It left today.",
};
await nodemailer.createTransport({ ...server, port: smtp }).sendMail(reply);
const copy = await nodemailer
  .createTransport({ streamTransport: true, buffer: true, newline: "windows" })
  .sendMail(reply);
const sent = (await client.list()).find((folder) => folder.specialUse === "\\Sent");
await client.append(sent.path, copy.message, ["\\Seen"]);
await client.messageFlagsAdd(uid, ["\\Seen", "\\Answered"], { uid: true });
await client.messageMove(uid, "Done", { uid: true });

const arrival = once(client, "exists");
client.idle();
console.log(JSON.stringify({ subjects: messages.map((one) => one.envelope.subject), text }));
const [{ count }] = await arrival;
console.log(JSON.stringify({ count }));
await client.logout();
