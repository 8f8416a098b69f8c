import { GetObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { parse } from "csv-parse/sync";

const s3 = new S3Client();

/** @param {import("aws-lambda").S3Event} event */
export async function handler(event) {
  for (const { s3: { bucket, object } } of event.Records) {
    // An event has the key as a web form would encode it.
    const key = decodeURIComponent(object.key.replaceAll("+", " "));
    const { Body } = await s3.send(new GetObjectCommand({ Bucket: bucket.name, Key: key }));
    const rows = parse((await Body?.transformToString()) ?? "", { columns: true, bom: true });
    await s3.send(
      new PutObjectCommand({
        Bucket: bucket.name,
        Key: key.replace(/^incoming\//, "converted/").replace(/\.csv$/, ".json"),
        ContentType: "application/json",
        Body: JSON.stringify(rows),
      }),
    );
    console.log(`converted ${rows.length} rows of ${key}`);
  }
}
