// The microphone as PCM. A lossy codec, like each of these, would alter what is measured.
const PROCESSING = ["noiseSuppression", "autoGainControl", "echoCancellation"];
const BYTES = 3;
const FULL_SCALE = 2 ** (8 * BYTES - 1);

// Records until `stop` aborts, `seconds` pass or the microphone goes. Gives a WAV file and warnings.
export async function record(seconds, stop, progress) {
  const audio = { channelCount: 1, ...Object.fromEntries(PROCESSING.map((name) => [name, false])) };
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  let context;
  try {
    const [track] = stream.getAudioTracks();
    const settings = track.getSettings();
    context = new AudioContext({ sampleRate: settings.sampleRate }); // so that nothing is resampled
    await context.audioWorklet.addModule("capture.js");
    const capture = new AudioWorkletNode(context, "capture");
    context.createMediaStreamSource(stream).connect(capture).connect(context.destination);
    const samples = new Float32Array(Math.floor(seconds * context.sampleRate));
    let count = 0;
    let highest = 0;
    await new Promise((finish) => {
      if (stop.aborted) finish();
      stop.onabort = track.onended = finish;
      capture.port.onmessage = ({ data }) => {
        const kept = data.subarray(0, samples.length - count);
        const peak = Math.max(0, ...kept.map(Math.abs));
        samples.set(kept, count);
        count += kept.length;
        highest = Math.max(highest, peak);
        progress(count / context.sampleRate, peak);
        if (count === samples.length) finish();
      };
      context.resume();
    });
    capture.port.onmessage = null;
    const warnings = [
      PROCESSING.some((name) => settings[name]) && "This browser kept its voice processing on.",
      highest >= 0.999 && "It is clipped: turn the microphone down, or move away.",
      count === samples.length && `It stopped at the limit of ${seconds} s.`,
    ];
    return { file: wav(samples.subarray(0, count), context.sampleRate), warnings: warnings.filter(Boolean) };
  } finally {
    stream.getTracks().forEach((track) => track.stop());
    context?.close();
  }
}

function wav(samples, rate) {
  const size = BYTES * samples.length;
  const bytes = new Uint8Array(44 + size + (size % 2));
  let place = 0;
  const text = (letters) => [...letters].forEach((letter) => (bytes[place++] = letter.charCodeAt()));
  const number = (value, width) => {
    for (let shift = 0; shift < 8 * width; shift += 8) bytes[place++] = value >> shift;
  };
  text("RIFF");
  number(bytes.length - 8, 4);
  text("WAVEfmt ");
  number(16, 4);
  number(1, 2); // PCM
  number(1, 2); // channels
  number(rate, 4);
  number(BYTES * rate, 4);
  number(BYTES, 2);
  number(8 * BYTES, 2);
  text("data");
  number(size, 4);
  for (const sample of samples) {
    number(Math.max(-FULL_SCALE, Math.min(Math.round(sample * FULL_SCALE), FULL_SCALE - 1)), BYTES);
  }
  return new File([bytes], "microphone.wav", { type: "audio/wav" });
}
