// Material searches in a Worker, which a page opened from disk may not start. There it runs in a hidden frame.
// The file's name keeps Material's offline plugin from fetching such a script from another host.
if (location.protocol === "file:") {
  window.Worker = class extends EventTarget {
    constructor(address) {
      super();
      const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { hidden: true }));
      this.scope = frame.contentWindow;
      this.scope.postMessage = (data) => this.dispatchEvent(new MessageEvent("message", { data }));
      this.ready = new Promise((onload) => {
        const script = this.scope.document.createElement("script");
        this.scope.document.head.append(Object.assign(script, { src: new URL(address, location), onload }));
      });
    }

    postMessage(data) {
      this.ready.then(() => this.scope.dispatchEvent(new MessageEvent("message", { data })));
    }
  };
}
