package mockapi

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

func writeJSON(w http.ResponseWriter, v object, cut bool) {
	body := encode(v)
	if cut {
		body = body[:len(body)-1]
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, body)
}

func writeEvent(w http.ResponseWriter, name string, v object) {
	v["type"] = name
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, encode(v))
}

// writeChat replies as OpenAI's chat completions do, without streaming.
func writeChat(w http.ResponseWriter, req Request, res Response) {
	finish := map[Stop]string{Finished: "stop", Length: "length", Refusal: "content_filter"}[res.Stop]
	writeJSON(w, object{
		"id": "chatcmpl-" + rand.Text(), "object": "chat.completion", "model": req.Model,
		"choices": []object{{"index": 0, "finish_reason": finish, "message": object{"role": "assistant", "content": res.Text}}},
		"usage": object{
			"prompt_tokens":         res.Usage.Input + res.Usage.Cached,
			"prompt_tokens_details": object{"cached_tokens": res.Usage.Cached},
			"completion_tokens":     res.Usage.Output,
		},
	}, res.Cut)
}

// writeMessage replies as Anthropic's messages do.
func writeMessage(w http.ResponseWriter, req Request, res Response) {
	stop := map[Stop]string{Finished: "end_turn", Length: "max_tokens", Refusal: "refusal"}[res.Stop]
	blocks := []object{}
	if res.Thinking != "" {
		blocks = append(blocks, object{"type": "thinking", "thinking": res.Thinking, "signature": "mock"})
	}
	if res.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": res.Text})
	}
	if res.Tool != "" {
		stop = "tool_use"
		input := json.RawMessage(cmp.Or(res.Arguments, "{}"))
		blocks = append(blocks, object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": res.Tool, "input": input})
	}
	usage := object{"input_tokens": res.Usage.Input, "cache_read_input_tokens": res.Usage.Cached, "output_tokens": res.Usage.Output}
	message := object{"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": req.Model, "content": []object{}, "usage": usage}
	if !req.stream {
		message["content"], message["stop_reason"] = blocks, stop
		writeJSON(w, message, res.Cut)
		return
	}
	writeEvent(w, "message_start", object{"message": message})
	for i, b := range blocks {
		streamBlock(w, i, b, res.Cut)
	}
	if !res.Cut {
		writeEvent(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": usage})
		writeEvent(w, "message_stop", object{})
	}
}

func streamBlock(w http.ResponseWriter, index int, b object, cut bool) {
	var delta object
	switch kind := b["type"].(string); kind {
	case "tool_use":
		delta, b["input"] = object{"type": "input_json_delta", "partial_json": encode(b["input"])}, object{}
	default:
		delta, b[kind] = object{"type": kind + "_delta", kind: b[kind]}, ""
	}
	writeEvent(w, "content_block_start", object{"index": index, "content_block": b})
	writeEvent(w, "content_block_delta", object{"index": index, "delta": delta})
	if !cut {
		writeEvent(w, "content_block_stop", object{"index": index})
	}
}

// writeResponse replies as OpenAI's responses do, streaming.
func writeResponse(w http.ResponseWriter, _ Request, res Response) {
	response := object{"id": "resp_" + rand.Text()}
	writeEvent(w, "response.created", object{"response": response})
	for _, item := range responseItems(res) {
		writeEvent(w, "response.output_item.done", object{"item": item})
	}
	response["usage"] = object{
		"input_tokens":         res.Usage.Input + res.Usage.Cached,
		"input_tokens_details": object{"cached_tokens": res.Usage.Cached},
		"output_tokens":        res.Usage.Output,
		"total_tokens":         res.Usage.Input + res.Usage.Cached + res.Usage.Output,
	}
	switch {
	case res.Cut:
	case res.Stop == Finished:
		writeEvent(w, "response.completed", object{"response": response})
	default:
		response["incomplete_details"] = object{"reason": map[Stop]string{Length: "max_output_tokens", Refusal: "content_filter"}[res.Stop]}
		writeEvent(w, "response.incomplete", object{"response": response})
	}
}

func responseItems(res Response) []object {
	var items []object
	if res.Thinking != "" {
		summary := []object{{"type": "summary_text", "text": res.Thinking}}
		items = append(items, object{"type": "reasoning", "id": "rs_" + rand.Text(), "summary": summary})
	}
	if res.Text != "" {
		text := []object{{"type": "output_text", "text": res.Text}}
		items = append(items, object{"type": "message", "id": "msg_" + rand.Text(), "role": "assistant", "content": text})
	}
	if res.Tool != "" {
		items = append(items, object{"type": "function_call", "call_id": "call_" + rand.Text(), "name": res.Tool, "arguments": cmp.Or(res.Arguments, "{}")})
	}
	return items
}
